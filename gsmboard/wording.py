"""The words for columns and values, shared by pages, charts and exports."""

import calendar
import re
import unicodedata
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from typing import Any, Literal, NamedTuple

Row = dict[str, Any]
METRICS = ("asp", "pdr", "seed_accuracy", "variant_accuracy")
CAUSES = ("tokens", "cut_off", "repeat_asp", "original_answer")  # The figures that tell why a score drops.
LENGTHS = ("tokens", "cut_off")  # These are compared where the files state them. Neither is better when higher.
CATEGORIES = ("both_correct", "seed_only", "variant_only", "both_wrong")
OUTCOMES = ("answered", "noticed_but_guessed", "abstained", "no_answer")
# The ways in which a response is wrong.
FAILURES = ("wrong_answer", "guess", "needless_abstention", "missing_answer")
FACETS = ("answer_type", "skill", "terms", "digits")
FULL_COVERAGE = 0.995  # A run with less is partial.
FEWEST_SOLVED_SEEDS = 10  # PDR divides by the solved seeds. With fewer, it is not tested and means little.
BEYOND_CHANCE = "beyond chance"
HURTS, HELPS = f"hurts, {BEYOND_CHANCE}", f"helps, {BEYOND_CHANCE}"
UNKNOWN = "unknown"  # The outcome of a verdict that is missing through no fault of the model's.
IN_DOUBT, LEFT_OPEN = "in doubt", "open, with unknown verdicts"
NOT_STATED = "not stated"
TOO_FEW_SOLVED = "too few solved seeds"

Kind = Literal["text", "name", "rate", "points", "count", "number", "length", "p", "flag", "verdict"]


class Column(NamedTuple):
    header: str
    kind: Kind = "text"
    help: str | None = None

    @property
    def is_numeric(self) -> bool:
        return self.kind in ("rate", "points", "count", "number", "length", "p")


COLUMNS = {
    "rank": Column(
        "Rank",
        help="The range of places that the data allow, among runs that answered the same pairs. It uses the test of "
        "Compare, corrected for all pairs of runs. Published rows have no items, so no rank range.",
    ),
    "source": Column(
        "Source",
        help="regraded: raw responses graded here against the benchmark's gold. self-reported: verdicts or gold came "
        "from the file. published: a paper's figures.",
    ),
    "name": Column("Model"),
    "run_id": Column("Run"),
    "short_id": Column("Run"),
    "grader": Column("Grader", help="The paper's grader is more lenient on critical thinking than the default one."),
    "items": Column("Items", "count", "Questions answered: seeds and variants."),
    "pairs": Column("Pairs", "count", "Variants that were answered together with their seed."),
    "unknown": Column("Unknown", "rate", "Verdicts that are missing through no fault of the model's."),
    "coverage": Column("Coverage", "rate", "The share of the benchmark's pairs that the run answered."),
    "accuracy": Column("Accuracy", "rate", "Over all answered items, paired or not."),
    "seed_accuracy": Column("Seed accuracy", "rate", "Accuracy on the original questions, over the pairs."),
    "variant_accuracy": Column("Variant accuracy", "rate", "Accuracy on the perturbed questions, over the pairs."),
    "pdr": Column("PDR", "rate", "Performance drop rate: 1 − variant accuracy / seed accuracy. Lower is better."),
    "asp": Column("ASP", "rate", "Accurately solved pairs: seed and variant are both right. Higher is better."),
    "all_solved": Column(
        "Worst case",
        "rate",
        "The share of seeds solved together with every one of their variants, among seeds whose variants were all "
        "asked. Higher is better.",
    ),
    "false_abstention": Column(
        "False abstentions", "rate", "Answerable questions that the model declared unanswerable. Lower is better."
    ),
    "tokens": Column("Tokens", "length", "A response's mean number of output tokens, reasoning included."),
    "cut_off": Column("Cut off", "rate", "Responses that hit the token limit."),
    "seed_tokens": Column("Tokens on seeds", "length", "The mean number of output tokens on the pairs' seeds."),
    "seed_cut_off": Column("Cut off on seeds", "rate", "Responses to the pairs' seeds that hit the token limit."),
    "repeat_asp": Column(
        "Repeat ASP", "rate", "The noise floor: how often a seed is solved twice in two samples, with nothing changed."
    ),
    "original_answer": Column(
        "Original answer",
        "rate",
        "Of the wrong answers to variants whose gold differs from their seed's, the share that give the seed's gold.",
    ),
    "critical_accuracy": Column("Rightly abstains", "rate", "Unanswerable questions called unanswerable."),
    "delta": Column("Difference (points)", "points", "On the items that both runs answered."),
    "p_value": Column("p", "p", "Holm-corrected over the comparisons shown. Below 0.05, chance is an unlikely cause."),
    "chance": Column("Chance?", help="Whether the difference holds at the 5% level, after the correction."),
    "both_correct_share": Column("Both correct", "rate"),
    "seed_only_share": Column("Seed only", "rate"),
    "variant_only_share": Column("Variant only", "rate"),
    "both_wrong_share": Column("Both wrong", "rate"),
    "instance": Column("Instance set", "count"),
    "gsm8k_accuracy": Column("All of GSM8K", "rate"),
    "value": Column("Kind of question", "name"),
    "asp_without": Column("ASP without them", "rate"),
    "accuracy_without": Column("Accuracy without them", "rate"),
    "failure": Column("How it is wrong", "name"),
    "category": Column("Pair category", "name", "Empty for a seed, and for a variant whose seed was not answered."),
    "score": Column("Verdict", "verdict", "With several samples, the share that is right."),
    "first_score": Column("First verdict", "verdict"),
    "second_score": Column("Second verdict", "verdict"),
    "agreeing": Column("Models agreeing", "count"),
    "confirmed": Column("Can be left out", "flag", "It is still suspect without any one model's vote."),
    "asked": Column("Of", "count", "Strong models that answered this item."),
    "only_default_right": Column("Only ours passes", "count"),
    "only_paper_right": Column("Only the paper's passes", "count"),
    "step": Column("Training step", "count"),
    "replicate": Column("Replicate"),
    "replicates": Column("Replicates", "count", "The training seeds over which a recipe's figures are averaged."),
    "asp_sd": Column("SD of ASP", "rate", "The standard deviation between a recipe's replicates."),
    "pdr_sd": Column("SD of PDR", "rate"),
    "accuracy_sd": Column("SD of accuracy", "rate"),
    "seed_accuracy_sd": Column("SD of seed accuracy", "rate"),
    "variant_accuracy_sd": Column("SD of variant accuracy", "rate"),
    "all_solved_sd": Column("SD of worst case", "rate"),
    "f1_sd": Column("SD of F1", "rate"),
    "tokens_sd": Column("SD of tokens", "length"),
    "cut_off_sd": Column("SD of cut off", "rate"),
    "seed_tokens_sd": Column("SD of tokens on seeds", "length"),
    "seed_cut_off_sd": Column("SD of cut off on seeds", "rate"),
    "repeat_asp_sd": Column("SD of repeat ASP", "rate"),
    "original_answer_sd": Column("SD of original answer", "rate"),
    "first_tokens": Column("First's tokens", "length"),
    "second_tokens": Column("Second's tokens", "length"),
    "delta_tokens": Column("Difference (tokens)", "length", "On the items that both runs answered."),
    "characters": Column("Mean response length (characters)", "number"),
    "base_asp": Column("Base's ASP", "rate"),
    "base_variant_accuracy": Column("Base's variant accuracy", "rate"),
    "instance_sets": Column("Instance sets", "count", "Each set has one variant of every seed under a perturbation."),
    "grader_gap": Column("Graders differ by", "rate", "The most by which a study's two graders differ on this row."),
    "base_pdr": Column("Base's PDR", "rate"),
    "f1": Column("F1", "rate", "DROP's overlap of words, where answers are not only numbers. Accuracy is exact match."),
    "decoding": Column("Rule", "name"),
    "final_answer_error": Column("Final-answer error", "rate", "1 − accuracy."),
    "trace_error": Column("Trace error", "rate", "Right answers that have a wrong step. Lower is better."),
    "right_and_labelled": Column("Right answers labelled", "count"),
    "agreement": Column("Agreement", "rate", "Of a score above one half with the label; for scores from 0 to 1."),
    "auc": Column("Pooled AUC", "rate", "The chance that a good case outscores a bad one. 50% is guessing."),
    "auc_within": Column("AUC within a question", "rate", "The same among one question's samples, as choosing needs."),
    "questions": Column("Questions with both", "count", "Those with good and bad samples, which that AUC rests on."),
    "label_kind": Column("Labels", "text", "file: from the run's own file. exact: from a generated story's world."),
    "way": Column("Chosen by", "text"),
    "over_majority": Column("Minus majority", "points"),
    "verified": Column("Verified", "flag", "The board's owner vouches for who wrote the responses."),
    "reason": Column("Why figures are missing"),
}
# The kinds of the columns whose header is just their name in words.
_KINDS: dict[Kind, str] = {
    "name": "prompt perturbation perspective metric outcome",
    "count": "seeds both_correct seed_only variant_only both_wrong responses parameters samples labelled",
    "rate": "answered noticed_but_guessed abstained no_answer first second share range_from range_to",
}

_NAMES = {
    "cot": "Chain of thought",
    "pot": "Program of thought",
    "ltm": "Least-to-most",
    "complex": "Complexity-based",
    "comp": "Compositional",
    "integer_decimal_fraction_conversion": "Integer–decimal–fraction",
    "all": "All perturbations",
    "pass-at-k": "Ceiling: pass@k",
    "asp": "ASP",
    "pdr": "PDR",
    "wrong_answer": "A wrong answer",
    "guess": "A guess, where a fact is missing",
    "needless_abstention": "Calls it unanswerable, wrongly",
    "missing_answer": "No answer",
    "high_resource_language": "High-resource language",
    "in_topic_sentence": "In-topic sentence",
    "off_topic_sentence": "Off-topic sentence",
    "min_max_average": "Min, max and average",
    "argmin_argmax": "Who has most or least",
    "date_min_max": "Earliest or latest date",
}
# The languages of MGSM. Its perturbations are named after them.
LANGUAGES = {
    "bn": "Bengali",
    "de": "German",
    "es": "Spanish",
    "fr": "French",
    "ja": "Japanese",
    "ru": "Russian",
    "sw": "Swahili",
    "te": "Telugu",
    "th": "Thai",
    "zh": "Chinese",
}
BLOCKS = {"full": "Full runs", "partial": "Partial runs", "reference": "Reference"}
_FOLDERS = re.compile(
    r"""(?<![^\s(=,'"])                                # At the start of a word,
    (?: (?:\w+:/|[\w-]+/)?                             # perhaps after s3:/, or a provider as in vllm//models/tuned,
        (?:~\w*|\.{1,2}|[A-Za-z]:)? [/\\] (?=\S)         # the root of a path
        (?:.*[/\\])? (?=[^/\\])                          # and all of its folders.
      | __\w.*__(?=\w) )                               # lm-eval writes a slash as two underscores.""",
    re.VERBOSE,
)
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


@lru_cache(maxsize=512)
def column(name: str) -> Column:
    if name in COLUMNS:
        return COLUMNS[name]
    for kind, names in _KINDS.items():
        if name in names.split():
            return Column(title(name), kind)
    return Column(title(name))


def title(name: str) -> str:
    """A perturbation, perspective, category or outcome in words."""
    words = _NAMES.get(name) or name.replace("_", " ")
    return words[:1].upper() + words[1:]


def in_a_sentence(name: str) -> str:
    words = title(name)
    return words if words in LANGUAGES.values() or name in ("asp", "pdr") else words[:1].lower() + words[1:]


def prompt_name(prompt: Any) -> str:
    return _NAMES.get(prompt, prompt) if isinstance(prompt, str) else NOT_STATED


def fixed(number: float, digits: int, sign: str = "") -> str:
    """Every figure that people read is rounded here. A tie goes up, as on paper, and not by its binary form."""
    rounded = Decimal(f"{number:.9f}").quantize(Decimal(1).scaleb(-digits), ROUND_HALF_UP)
    if rounded == 0:
        rounded = abs(rounded)  # A small negative number must not read as -0.0.
    return f"{rounded:{sign},f}"


def _is_missing(number: Any) -> bool:
    return number is None or number != number  # Only NaN differs from itself.


def percent(rate: Any, digits: int = 2) -> str:
    return "–" if _is_missing(rate) else f"{fixed(100 * rate, digits)}%"


def ends(row: Row, name: str) -> tuple[float, float]:
    """Where a figure lies, given its unknown verdicts. Without any, both ends are the figure."""
    return _or(row.get(f"{name}_min"), row[name]), _or(row.get(f"{name}_max"), row[name])


def _or(number: Any, otherwise: float) -> float:
    return otherwise if _is_missing(number) else number


def assured(row: Row, name: str) -> float:
    """As much of a figure as holds at both ends: the end that is nearer to zero, or zero if that lies between."""
    least, most = ends(row, name)
    return min(max(least, 0), most)


def in_percent(row: Row, name: str, digits: int, sign: str = "") -> str:
    """A figure without its unit; or its range, where unknown verdicts move it by as much as shows."""
    least, most = (fixed(100 * end, digits, sign) for end in ends(row, name))
    return least if least == most else f"{least} to {most}"


def rate(row: Row, name: str, digits: int = 2) -> str:
    return "–" if _is_missing(row.get(name)) else f"{in_percent(row, name, digits)}%"


def points(difference: float) -> str:
    return f"{fixed(abs(100 * difference), 1)} points"


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {fixed(p_value, 3)}"


def listed(names: Sequence[str], conjunction: Literal["and", "or"] = "and") -> str:
    """The names as in "a, b and c"."""
    from babel.lists import format_list  # Every command imports this module, and few of them list anything.

    style: Literal["standard", "or"] = "or" if conjunction == "or" else "standard"
    return format_list(list(names), style, locale="en_GB")  # British English has no comma before the conjunction.


def date_text(date: str) -> str:
    """A year, a month or a day in words: 2024-02 is February 2024."""
    year, *rest = date.split("-")
    month = [calendar.month_name[int(number)] for number in rest[:1]]
    day = [str(int(number)) for number in rest[1:]]
    return " ".join([*day, *month, year])


def size(parameters: float) -> str:
    for scale, letter in ((1e12, "T"), (1e9, "B"), (1e6, "M")):
        if parameters >= scale:
            return f"{parameters / scale:g}{letter}"
    return f"{parameters / 1e3:g}k"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def composed(name: str) -> str:
    """A name in the Unicode form in which names are compared (NFC). macOS writes é as an e and an accent."""
    return unicodedata.normalize("NFC", name)


def without_folders(text: str) -> str:
    """A name with only the last part of each path in it. A harness names a local model by its folder."""
    return _FOLDERS.sub("", text) if "/" in text or "\\" in text or "__" in text else text


def one_line(text: str) -> str:
    """Users' text without line breaks, terminal escapes or changes of direction."""
    return " ".join(_CONTROL.sub(" ", text).split())


def bounds(row: Row, name: str) -> tuple[float, float] | None:
    """The ends of a figure's 95% interval."""
    prefix = "" if column(name).kind == "points" else f"{name}_"
    low, high = row.get(f"{prefix}low"), row.get(f"{prefix}high")
    return None if low is None or high is None else (low, high)


def has_too_few_solved(row: Row, name: str) -> bool:
    """Whether this is a PDR whose interval gives way to a warning."""
    has_few = (row.get("solved_seeds") or FEWEST_SOLVED_SEEDS) < FEWEST_SOLVED_SEEDS
    return name == "pdr" and has_few and bounds(row, name) is not None


def interval(row: Row, name: str, between: str = " to ") -> str | None:
    """A figure's 95% interval. A rate's and a difference's are in percent."""
    found, kind = bounds(row, name), column(name).kind
    if found is None:
        return None
    if has_too_few_solved(row, name):
        return TOO_FEW_SOLVED
    if kind == "length":
        return between.join(fixed(end, 0) for end in found)
    return between.join(fixed(100 * end, 1, "+" if kind == "points" else "") for end in found)


def verdict(score: float | None) -> str:
    """One sample's score as a word."""
    if score is None:
        return UNKNOWN
    return "right" if score else "wrong"


SIGNS = {"right": "✓", "wrong": "✕", UNKNOWN: "?"}
# After the name of a model whose row has that.
MARKS = {"preview": " (preview)", "example": " (example)", "flaws": " †", "doubts": " ‡"}


def cell(row: Row, name: str) -> str:
    """One value of a row in words, with its interval if it has one."""
    text = value_text(row, name)
    within = interval(row, name, ", ") if row.get(name) is not None else None
    return f"{text} [{within}]" if within else text


def value_text(row: Row, name: str) -> str:
    value, kind = row.get(name), column(name).kind
    if name == "prompt":
        return one_line(prompt_name(value))
    if name == "score" and (row.get("unknown") == 1 or (value is None and row.get("outcome") == UNKNOWN)):
        return UNKNOWN
    if value is None:
        return "–"
    if name == "parameters":
        return size(value)
    if name == "date":
        return date_text(value)
    if kind == "rate":
        return rate(row, name)
    if kind == "points":
        return in_percent(row, name, 2, "+")
    if kind in ("count", "number"):
        return f"{value:,}" if isinstance(value, int) else fixed(value, 2)
    if kind == "length":
        return fixed(value, 0)
    if kind == "p":
        return "< 0.001" if value < 0.001 else fixed(value, 3)
    if kind == "verdict":
        return verdict(value) if value in (0, 1) else f"{percent(value, 0)} right"
    if kind == "flag":
        return "yes" if value else "no"
    text = one_line(title(value) if kind == "name" else str(value))
    if name == "model":
        text += "".join(mark for key, mark in MARKS.items() if row.get(key))
    return text


def cut_off_part(row: Row) -> str | None:
    """How much of a row's drop comes from responses that hit the token limit. None if nothing of it does."""
    share = row.get("drop_from_cut_offs")
    if share is None or not share > 0:
        return None
    amount = "all" if share > 0.9995 else percent(share, 1)
    drop = "the drop among known verdicts" if row.get("unknown") else "that drop"
    return f"{amount} of {drop} is responses cut off at the token limit"
