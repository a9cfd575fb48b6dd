"""Stage 5: what the user should know about a graded run."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from gsmboard.errors import InputError, Message, Remedy
from gsmboard.formats import Record
from gsmboard.formats.records import run_settings
from gsmboard.formats.settings import public_settings
from gsmboard.grading.extract.unmarked_answers import CUT_OFF
from gsmboard.pipeline.draft import Draft
from gsmboard.pipeline.quoting import examples
from gsmboard.scoring.alignment import Alignment
from gsmboard.scoring.scores import Scores
from gsmboard.scoring.tally import Tally
from gsmboard.wording import counted


def settings_of(records: Sequence[Record]) -> dict[str, Any]:
    """Each setting's value, or a list of its values where the records differ."""
    values: dict[str, dict[Any, None]] = defaultdict(dict)
    for record in records:
        for name, value in (record.settings or {}).items():
            values[name][value] = None
    return {name: next(iter(found)) if len(found) == 1 else list(found)[:10] for name, found in sorted(values.items())}


def notes_on(scores: Scores, tally: Tally) -> list[str]:
    notes = []
    if tally.gold_differences:
        rows = counted(tally.gold_differences, "response")
        notes.append(f"The file's gold differs from the benchmark's for {rows}; the benchmark's was used.")
    if scores.with_prompt:
        notes.append("The responses begin with their prompt, so only what follows the question was graded.")
    if scores.replaced:
        again = counted(len(scores.replaced), "failed, blank or cut-off response")
        notes.append(f"Answers that were given again replace {again}.")
    if tally.wrong_and_cut_off:
        cut = counted(tally.wrong_and_cut_off, "response")
        notes.append(f"Cut off before a right answer: {cut}. They are wrong at this token limit.")
    others = [f"{rule}: {count:,}" for rule, count in tally.unanswered.most_common(4) if rule != CUT_OFF.rule]
    if others:
        notes.append(f"Responses that give no answer count as wrong ({', '.join(others[:3])}).")
    if tally.file_verdicts:
        notes.append(
            f"Overturned {tally.overturned_to_right + tally.overturned_to_wrong:,} of the file's "
            f"{counted(tally.file_verdicts, 'verdict')}: {tally.overturned_to_right:,} to right, "
            f"{tally.overturned_to_wrong:,} to wrong."
        )
    if scores.has_copies:
        notes.append(
            "Nearly every item's samples are copies of one text, so only the first counts. "
            "For a vote or pass@k, ask at a temperature above 0, with another random seed for each sample."
        )
    if tally.items_with_more_samples:
        more = counted(tally.items_with_more_samples, "item")
        notes.append(f"Nearly all items have {counted(tally.samples, 'sample')}. The further ones of {more} count too.")
    if tally.taken_from_file:
        notes.append(f"{counted(tally.taken_from_file, 'verdict')} came from the file, with no response to check.")
    return notes


def notes_on_rules(alignment: Alignment) -> list[str]:
    """Notes for a run that is not graded as English numbers are."""
    items, notes = list(alignment.items.values()), []
    if not alignment.benchmark and items and items[0].graded_as:
        notes.append(f"The golds were taken for {items[0].graded_as} answers.")
    languages = Counter(item.foreign_language for item in items if item.foreign_language)
    if languages:
        notes.append(
            f"Numbers were read by the language of {counted(languages.total(), 'question')} "
            f"({', '.join(sorted(languages))})."
        )
    return notes


def notes_on_rows_left_out(lost: Sequence[Record], alignment: Alignment) -> list[str]:
    """`lost` are the records that no known benchmark holds."""
    if not lost:
        return []
    note = f"Left out, with no verdict: {counted(len(lost), 'response')}. {examples(lost)}"
    if alignment.benchmark:
        return [Message(note, Remedy.ADD_A_BENCHMARK_AND_REGRADE.given())]
    return [note]


def answered_again(draft: Draft, records: Sequence[Record], alignment: Alignment, tally: Tally) -> list[str]:
    """A warning if new responses become further samples of a stored run. Raises if their settings differ."""
    if not draft.stored:
        return []
    counted_answers = [(index, item.id) for index, item in alignment.answers if index in tally.counted]
    stored = {item: records[index] for index, item in counted_answers if index < draft.stored}
    again = {item: records[index] for index, item in counted_answers if index >= draft.stored and item in stored}
    if not again:
        return []
    answers = f"answers {counted(len(again), 'question')} that the run has already"
    for item, record in again.items():
        # The stored run may be a public copy.
        before = public_settings(dict(run_settings(stored[item].settings)))
        now = public_settings(dict(run_settings(record.settings)))
        changed = [name for name in before.keys() & now.keys() if before[name] != now[name]]
        if changed:
            name = min(changed)
            cause = f"it {answers}, with {name} {now[name]} in place of {before[name]}"
            remedy = Message("Those responses are not samples of this run.", Remedy.START_A_NEW_RUN.given())
            raise InputError(draft.tables[0].name, cause, remedy)
    return [
        Message(f"The new file {answers}. Those responses count as further samples.", Remedy.START_A_NEW_RUN.given())
    ]
