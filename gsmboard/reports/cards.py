"""An item with its responses as HTML, and the list that leads to it."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import pandas as pd
from markupsafe import Markup

from gsmboard import formatting, terms, wording
from gsmboard.benchmarks.items import AFTER_PASSAGE
from gsmboard.grading.languages.known import ENGLISH, language_of
from gsmboard.reports import html, marking, tables
from gsmboard.reports.address import Address
from gsmboard.reports.html_tables import page_at
from gsmboard.reports.shown_table import ShownColumn, ShownTable
from gsmboard.scoring.arithmetic_slips import first_slip
from gsmboard.scoring.steps import layouts, step_spans
from gsmboard.terms import Row

_LONGEST_SHOWN = 30_000  # Characters of one response; the export has all of it.
_LONGEST_OPENING = 110
_ITEMS_A_PAGE = 30
MOST_RELATIVES = 12  # Cards beside an open item's card. A seed may have hundreds of variants.
_OUTCOMES_OF_FAILURES = {"needless_abstention": ["abstained"], "missing_answer": ["no_answer"]}
_WITH_AN_ANSWER = (None, "answered", "noticed_but_guessed")  # The outcomes of the other failures.
_OF_A_VERDICT = ("score", "outcome", "answer", "rule", "f1")
_GAP = Markup("<gap>")  # No escaped text holds it.


class Response(NamedTuple):
    sample: Row
    number: int
    samples: list[tuple[Row, Address | None]]
    tally: str
    text: Markup | None
    notes: list[str]
    key: str
    title: str | None = None
    more: Address | None = None


def by_item(responses: pd.DataFrame) -> dict[str, list[Row]]:
    found: dict[str, list[Row]] = {}
    for row in tables.records(responses.sort_values("sample", kind="stable")):
        found.setdefault(row["item"], []).append(row)
    return found


def fits(sample: Row, filters: Mapping[str, str]) -> bool:
    """Whether a sample is a reason why its item passes the Questions page's filters."""
    category, verdict = filters.get("category"), filters.get("verdict")
    must_be_wrong = "failure" in filters or verdict == "wrong" or category in ("seed_only", "both_wrong")
    must_be_right = verdict in ("right", "wrong_step") or category in ("both_correct", "variant_only")
    if must_be_wrong and sample["score"] != 0:
        return False
    if must_be_right and not sample["score"]:
        return False
    if verdict == terms.UNKNOWN and sample["score"] is not None:
        return False
    if "outcome" in filters and not _has_outcome(sample, filters["outcome"]):
        return False
    if "failure" in filters and not _has_failure(sample, filters["failure"]):
        return False
    if verdict == "wrong_step":
        return sample["first_error_step"] is not None and sample["first_error_step"] >= 0
    return True


def _has_outcome(sample: Row, outcome: str) -> bool:
    return bool(sample["cut_off"]) if outcome == "cut_off" else sample["outcome"] == outcome


def _has_failure(sample: Row, failure: str) -> bool:
    if failure == "cut_off":
        return bool(sample["cut_off"])
    if failure == "original_answer":
        return bool(sample["gives_seed_gold"])
    return sample["outcome"] in _OUTCOMES_OF_FAILURES.get(failure, _WITH_AN_ANSWER)


def response(samples: list[Row], key: str, address: Address | None, filters: Mapping[str, str]) -> Response:
    """The sample that the address names, or else the first counted sample that fits the filters."""
    numbers = [str(number) for number in range(1, len(samples) + 1)]
    if address and (wanted := address.get(f"sample_{key}")) in numbers:
        at = numbers.index(wanted)
    else:
        at = max(range(len(samples)), key=lambda at: (samples[at]["counted"], fits(samples[at], filters)))
    links = [address.changed(**{f"sample_{key}": number}) if address else None for number in numbers]
    others = list(zip(samples, links, strict=True))
    return Response(samples[at], at + 1, others, tally(samples), *_marked(samples[at]), key)


def tally(samples: list[Row]) -> str:
    counted = [at for at, sample in enumerate(samples, 1) if sample["counted"]]
    right = f"{sum(bool(sample['score']) for sample in samples)} of {len(samples)} are right"
    if unknown := sum(sample["score"] is None for sample in samples):
        right += f", and {unknown} unknown"
    return f"{right}." if len(counted) == len(samples) else f"{right}; the rule counts sample {counted[0]}."


def one_sample(sample: Row) -> str:
    """A sample's HTML as it stands on a card, without the links to the other samples."""
    text, notes = _marked(sample)
    before, after = _around_the_text(tuple([sample[name] for name in _OF_A_VERDICT]), tuple(notes), bool(text))
    return "".join([before, text or "", after])


@lru_cache(maxsize=16384)
def _around_the_text(graded: tuple[Hashable, ...], notes: tuple[str, ...], has_text: bool) -> tuple[str, str]:
    """Many samples differ only in their text, and the template takes longer than marking the text does."""
    sample = dict(zip(_OF_A_VERDICT, graded, strict=True))
    shown = Response(sample, 1, [], "", _GAP if has_text else None, list(notes), "")
    before, _, after = str(html.macros("response.html").shown(shown)).partition(_GAP)
    return before, after


def _marked(sample: Row) -> tuple[Markup | None, list[str]]:
    if not (text := sample["response"]):
        return None, []
    notes = []
    skipped = 0
    if len(text) > _LONGEST_SHOWN:
        # Show the part around the extracted answer, or else the end.
        half = _LONGEST_SHOWN // 2
        middle = min(sample["span_start"] or len(text), len(text) - half)
        skipped = max(middle - half, 0)
        notes.append(f"{_LONGEST_SHOWN:,} of {len(text):,} characters are shown. The run's export has all.")
    shown = text[skipped : skipped + _LONGEST_SHOWN]
    slip = first_slip(shown)
    if slip and language_of(shown) not in (None, ENGLISH):
        slip = None  # In another language, 1.200 and 3,5 would look like slips.
    if slip:
        notes.append(
            f"Arithmetic slip in the underlined line: {slip.written}, where it comes to {float(slip.value):,.10g}."
        )
    step = None
    wrong = sample["first_error_step"]
    if wrong is not None and wrong >= 0:
        step = _step_span(text, int(wrong), sample["step_rewards"])
        shaded = ", which is shaded" if step else ""
        notes.append(f"Labelled as first wrong at step {wrong + 1:.0f}{shaded}.")
    elif wrong is not None:
        notes.append("Labelled as having no wrong step.")
    spans = [] if sample["span_start"] is None else [(sample["span_start"] - skipped, sample["span_end"] - skipped)]
    if step:
        step = (step[0] - skipped, step[1] - skipped)
    return marking.marked(shown, spans, slip.span if slip else None, step), notes


def _step_span(text: str, step: int, scores: Sequence[float] | None) -> marking.Span | None:
    """Steps are paragraphs, or in a single paragraph, lines. Step scores tell how many there must be."""
    steps = step_spans(text)
    if scores:
        steps = next((spans for spans in layouts(text) if len(spans) == len(scores)), [])
    return steps[step] if step < len(steps) else None


def card(item: Row, responses: Sequence[Response] = (), link: Address | None = None) -> Markup:
    """A passage stands below its question, which would otherwise be lost at the passage's end."""
    passage, _, question = item["question"].rpartition(AFTER_PASSAGE)
    seed_passage, _, seed_question = (item.get("seed_question") or item["question"]).rpartition(AFTER_PASSAGE)
    return html.render(
        "card.html",
        item=item,
        question=marking.changes(seed_question, question),
        passage=marking.changes(seed_passage, passage) if passage else None,
        responses=responses,
        link=link,
    )


def flags_of(item: Row) -> Markup:
    return Markup('<p class="warning"><b>Flagged.</b> {}</p>').format(item["flags"]) if item["flags"] else Markup()


def flagged(item: Row, link: Address) -> Markup:
    """Why it is flagged, the item with its worked solution, and its seed."""
    shown = [flags_of(item), card(item, link=link.changed(item=item["item"]))]
    if solution := item["solution"]:
        slip = first_slip(solution)
        shown += [Markup("<h2>Its solution</h2>"), marking.marked(solution, [], slip.span if slip else None)]
    if item["seed_question"]:
        seed = {"question": item["seed_question"], "gold": item["seed_gold"], "perturbation": "seed"}
        shown += [Markup("<h2>Its seed</h2>"), card(seed)]
    return Markup().join(shown)


def item_list(rows: pd.DataFrame, summary: Callable[[Row], str], key: str) -> ShownTable:
    """The screen has room only for the opening of each question."""
    columns = [
        ShownColumn("Perturbation", "perturbation", lambda row: terms.title(row["perturbation"] or "question")),
        ShownColumn("Summary", "summary", summary),
        ShownColumn("Question", "question", lambda row: without_passage(row["question"])),
    ]
    return ShownTable(key, "Items", rows, columns, rows)


def beside_list(table: ShownTable, current: str, opened: Markup, address: Address) -> Markup:
    """The page of the list that holds the open item."""
    rows = table.rows
    ids = rows["item"].tolist()
    place = ids.index(current) if current in ids else 0
    start = place - place % _ITEMS_A_PAGE
    address = address.changed(**dict.fromkeys(name for name in address.parameters if name.startswith("sample_")))
    page = page_at(rows, start, _ITEMS_A_PAGE, lambda row: address.changed(item=ids[row]))
    listed = {"rows": tables.records(page.rows), "page": page, "table": table, "opening": _opening}
    return html.render("items.html", **listed, opened=opened, current=current, address=address)


def without_passage(question: str) -> str:
    return wording.one_line(question.rpartition(AFTER_PASSAGE)[2])


def _opening(text: str) -> str:
    return text if len(text) <= _LONGEST_OPENING else f"{text[:_LONGEST_OPENING].rstrip()}…"


def verdict(row: Row) -> str:
    """With several samples, no one answer stands for the item."""
    if row["samples"] > 1:
        right = f"{round(row['score'] * row['samples'])} of {row['samples']} samples right"
        return f"{right}, {round(row['unknown'] * row['samples'])} unknown" if row["unknown"] else right
    if row["unknown"]:
        return terms.UNKNOWN
    said = row["answer"] if row["outcome"] != "abstained" else None
    return f"{formatting.value_text(row, 'score')}: {said or terms.title(row['outcome'] or 'no response').lower()}"


def both_verdicts(row: Row) -> str:
    return f"first {formatting.value_text(row, 'first_score')}, second {formatting.value_text(row, 'second_score')}"


def votes(row: Row) -> str:
    said = f"gold {row['gold']}, but {row['agreeing']} of {row['asked']} say {row['agreed_answer']}"
    return f"{said} · flagged" if row["flags"] else said


def checks(row: Row) -> str:
    return f"fails {row['checks'].replace('_', ' ')}"
