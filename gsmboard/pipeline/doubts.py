"""Doubts: signs that a run's figures may be wrong in a way that no range can show. Such a run has no rank or gate.

A doubt is stored as plain text, and pages show it too. So it names no flag.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from gsmboard.formats import Record
from gsmboard.formats.fieldmap.apply import NOT_FILLED_IN
from gsmboard.formats.perturbation_names import SEED
from gsmboard.formats.settings import public_value
from gsmboard.grading.compare import symbolic
from gsmboard.grading.languages.glossary import GLOSSARIES
from gsmboard.grading.languages.known import ENGLISH
from gsmboard.pipeline.draft import Draft
from gsmboard.scoring.alignment import NEEDS_MATH_VERIFY, NOT_A_NUMBER, Alignment
from gsmboard.scoring.tally import Tally
from gsmboard.wording import counted

_MOST_LEFT_OUT = 0.02
# What a name may add to another name, and still mean the same model.
_SAME_MODEL = re.compile(r"(?:\d{4,8}+|latest|preview|instruct|chat|it|hf|gguf|awq|gptq|(?:q|int|fp|bf)\d++[kms]*+)*+")
_OF_GRADING = ("left out", "asked differently", "language", "own variants")


def doubts_about(draft: Draft, records: Sequence[Record], alignment: Alignment, tally: Tally) -> dict[str, str]:
    """Each doubt's text, by its kind."""
    found = draft.doubts | _on_rows_not_read(len(records), draft.left_out)
    if alignment.coverage == 1:
        found.pop("not read", None)  # Whatever those rows were, no item lacks a verdict.
    found |= _on_rows_without_gold(len(records), alignment) | _on_language(alignment, tally)
    return found | _on_settings(records, alignment, tally) | _on_own_variants(draft.model, alignment)


def reading_doubts(doubts: dict[str, str]) -> dict[str, str]:
    """The doubts that come from reading the files. Grading the stored records cannot find them again."""
    return {kind: text for kind, text in doubts.items() if kind not in _OF_GRADING}


def _on_rows_not_read(read: int, left_out: Counter[str]) -> dict[str, str]:
    """Without its question, a row cannot be an unknown verdict."""
    unread = Counter({reason: rows for reason, rows in left_out.items() if reason != NOT_FILLED_IN})
    total = read + unread.total()
    if unread.total() <= _MOST_LEFT_OUT * total:
        return {}
    reasons = "; ".join(f"{reason}: {rows:,}" for reason, rows in unread.items())
    return {
        "not read": f"{unread.total():,} of {counted(total, 'response')} could not be read ({reasons}), and may be "
        "the harder ones. Ask those questions again, and complete the run with the answers."
    }


def _on_rows_without_gold(total: int, alignment: Alignment) -> dict[str, str]:
    """A run on a benchmark has its coverage to say what is missing."""
    lost = alignment.left_out.total()
    is_not_at_random = not alignment.left_out.keys().isdisjoint((NOT_A_NUMBER, NEEDS_MATH_VERIFY))
    if alignment.benchmark or not (is_not_at_random or lost > _MOST_LEFT_OUT * total):
        return {}
    remedy = "Give each row a gold that is a number, or None; or add its benchmark with another answer type."
    if NEEDS_MATH_VERIFY in alignment.left_out:
        remedy = f"{symbolic.INSTALL} Then run `gsmboard regrade`."
    return {
        "left out": f"{lost:,} of {counted(total, 'response')} were left out ({', '.join(alignment.left_out)}), so "
        f"the figures are of the rest only. {remedy}"
    }


def _on_settings(records: Sequence[Record], alignment: Alignment, tally: Tally) -> dict[str, str]:
    """A doubt if a setting differs within a run that has pairs, or if only the seeds or the variants state it."""
    if not alignment.pairs:
        return {}
    answers = [(at, item) for at, item in alignment.answers if at in tally.counted and not records[at].failed]
    seed_records = [records[at] for at, item in answers if item.perturbation == SEED]
    variant_records = [records[at] for at, item in answers if item.is_variant]
    if not seed_records or not variant_records:
        return {}
    seeds, variants = _settings(seed_records), _settings(variant_records)
    differing = [name for name in sorted({*seeds, *variants}) if seeds[name] != variants[name] or len(seeds[name]) > 1]
    if "max_tokens" in differing and not _has_lower_limit_mattered([at for at, _ in answers], records, tally):
        differing.remove("max_tokens")
    if not differing:
        return {}
    details = (f"{name} {_either(seeds[name])} for seeds, {_either(variants[name])} for variants" for name in differing)
    cause = f"Seeds and variants were asked differently ({'; '.join(details)}), so PDR also measures that."
    return {"asked differently": f"{cause} Ask both in the same way."}


def _settings(records: Iterable[Record]) -> defaultdict[str, set[object]]:
    values: defaultdict[str, set[object]] = defaultdict(set)
    for record in records:
        for name, value in (record.settings or {}).items():
            if name != "seed":
                values[name].add(public_value(value))  # A doubt is shown with the run's figures.
    return values


def _either(values: set[object]) -> str:
    return " or ".join(sorted(map(str, values))[:5]) or "none"


def _has_lower_limit_mattered(rows: Sequence[int], records: Sequence[Record], tally: Tally) -> bool:
    """A token limit changes nothing for a response that is known to have ended before it."""
    limits = {at: (records[at].settings or {}).get("max_tokens") for at in rows}
    stated = {limit for limit in limits.values() if isinstance(limit, int | float)}
    highest = max(stated) if stated and None not in limits.values() else None
    may_be_cut = (at for at in rows if at in tally.cut_off or records[at].finish_reason is None)
    return any(highest is None or limits[at] != highest for at in may_be_cut)


def _on_language(alignment: Alignment, tally: Tally) -> dict[str, str]:
    """In a language that the grader does not know, an abstention is graded as wrong."""
    unanswerable = (alignment.items[item] for item in tally.missed_abstentions)
    unheard = sum(item.foreign_language not in (None, ENGLISH, *GLOSSARIES) for item in unanswerable)
    if not unheard:
        return {}
    return {
        "language": f"Abstentions are not recognised in the language of {counted(unheard, 'unanswerable question')}. "
        "Ask the model to abstain with `#### None`."
    }


def _on_own_variants(model: str, alignment: Alignment) -> dict[str, str]:
    """A doubt if the run's model wrote or checked the benchmark's variants."""
    items = alignment.items.values()
    every_maker = {name for item in items for name in (item.written_by, item.solved_by) if name}
    makers = {name for name in every_maker if _is_same_model(name, model)}
    if not makers:
        return {}
    parts = {
        "wrote": sum(item.written_by in makers for item in items),
        "checked": sum(item.solved_by in makers for item in items),
    }
    did = " and ".join(f"{verb} {count:,}" for verb, count in parts.items() if count)
    return {
        "own variants": f"{', '.join(sorted(makers))} {did} of these {counted(alignment.variants, 'variant')}. "
        "Keeping only what a model can write and solve flatters that model, so this run's ASP is likely too high and "
        "its PDR too low. To rank it fairly, use variants from another model."
    }


def _words_of(model: str) -> list[str]:
    """The words and numbers of a model's name, without its owner's name."""
    name = model.casefold().rstrip("/").rpartition("/")[2]
    return re.findall(r"[^\W\d_]+|\d+", name)


def _is_same_model(first: str, second: str) -> bool:
    """One name may add a date, a quantisation or the like to the other, as gpt-4o-2024-08-06 does to gpt-4o."""
    shorter, longer = sorted((_words_of(first), _words_of(second)), key=len)
    start, added = longer[: len(shorter)], longer[len(shorter) :]
    return start == shorter and bool(_SAME_MODEL.fullmatch("".join(added)))
