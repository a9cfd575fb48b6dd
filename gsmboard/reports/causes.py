"""Why a run fails variants of seeds that it solves, in words."""

from dataclasses import dataclass, field

from gsmboard.board import Board
from gsmboard.board.causes import Overthinking, Split
from gsmboard.formatting import cut_off_part, ends, fixed, interval, percent, rate
from gsmboard.reports.provenance import picked_lengths
from gsmboard.scope import Scope
from gsmboard.stats.intervals import ALPHA
from gsmboard.store.runs import PUBLISHED
from gsmboard.terms import Row
from gsmboard.wording import counted

_WORDS = {
    "noise": ("Noise floor", "Another sample of the seed would fail too, with nothing changed."),
    "cut_off": ("Cut off", "The response to the variant hit the token limit."),
    "original_answer": (
        "The seed's gold",
        "The answer fits the seed. That suggests memorising, but overlooking the change gives it too, and it can be "
        "a step towards the new answer.",
    ),
    "guess": ("Guesses", "It gives some other answer where a needed fact is missing."),
    "rest": ("Other errors", "Wrong or missing answers that none of the other causes explains."),
}
_WITH_A_FILTER = ("cut_off", "original_answer")  # These are also values of the Questions page's `failure`.


@dataclass
class Explanation:
    title: str
    sentence: str
    parts: list[Row] = field(default_factory=list)  # Those of `Split`, with a `label`, a `meaning` and a `failure`.
    note: str = ""
    overthinking: str = ""

    @property
    def full_bar(self) -> float:
        return max(part["share_high"] for part in self.parts if not part["reason"])


def explained(board: Board, row: Row, scope: Scope) -> Explanation | None:
    """None for a run without pairs."""
    if row["variant_accuracy"] is None:
        return None
    least_drop = row["pdr"] if row["pdr_low"] is None else row["pdr_low"]
    does_drop = least_drop is not None and least_drop > 0
    title = "Why it drops" if does_drop else "Where it fails a variant"
    if row["source"] == PUBLISHED:
        return Explanation(title, "The causes are unknown: published figures have no responses.")
    split = board.causes.split(row, scope)
    overthinking = _overthinking(board.causes.overthinking(row["run_id"], scope))
    if row["tokens"] is not None or row["cut_off"] is not None:
        overthinking = f"{overthinking} {picked_lengths(scope)}".strip()
    if not split.seed_only["share_max"]:
        return Explanation(title, "In no pair does it solve the seed and fail the variant.", overthinking=overthinking)
    return Explanation(title, _sentence(split), list(map(_in_words, split.parts)), _note(split, row), overthinking)


def _sentence(split: Split) -> str:
    lost = rate(split.seed_only, "share", 1)
    sentence = f"In {lost} of {counted(split.pairs, 'pair')}, it solves the seed and fails the variant."
    left = split.beyond_noise
    if left is None:
        return sentence
    (noise,) = (part for part in split.parts if part["cause"] == "noise")
    sentence += f" With the seed asked again in place of the variant, that would be {rate(noise, 'share', 1)}."
    least, most = ends(left, "share")
    if least < 0 < most:
        return f"{sentence} Unknown verdicts leave it open whether the changes add to that."
    size = f"{rate(left, 'share', 1)} of pairs (95% interval {interval(left, 'share')})"
    chance = "which is beyond chance" if left["p_value"] < ALPHA else "which may be chance"
    if most < 0:
        return f"{sentence} So variants fail less than repeats: the difference is {size}, {chance}."
    return f"{sentence} That leaves {size} to the changes, {chance}."


def _in_words(part: Row) -> Row:
    label, meaning = _WORDS[part["cause"]]
    has_items = part["cause"] in _WITH_A_FILTER and part["share"]
    return part | {
        "label": label,
        "meaning": part["reason"] or meaning,
        "failure": part["cause"] if has_items else None,
    }


def _note(split: Split, row: Row) -> str:
    unknown = {part["cause"] for part in split.parts if part["reason"]}
    sentences = ["The parts are shares of all pairs, largest first, with 95% intervals."]
    if split.beyond_noise:
        sentences.append(
            "What a repeat would fail counts only as noise, so a part is below zero where variants do better."
        )
    if unknown:
        sentences.append("An unknown cause is counted within the other parts.")
    if row["variant_only"]:
        at_least = "at least " if row["unknown"] else ""
        gained = percent(row["variant_only"] / row["pairs"], 1)
        sentences.append(
            f"The change in accuracy is net of {at_least}{gained} of pairs in which only the variant is solved."
        )
    if cut_off_part(row):
        sentences.append("Above, cut-offs are given as a share of the net drop, and not of the pairs.")
        if row["cut_off"] is None:
            sentences.append("That share counts only the responses that visibly break off.")
    return " ".join(sentences)


def _overthinking(found: Overthinking | None) -> str:
    if found is None:
        return ""
    sentence = (
        f"On average it spends {fixed(found.tokens, 0)} tokens on unanswerable questions against "
        f"{fixed(found.seed_tokens, 0)} on their seeds, more than chance explains."
    )
    if found.cut_off:
        sentence += f" Of its responses to unanswerable questions, {percent(found.cut_off, 1)} are cut off."
    return sentence
