"""The names and kinds of columns, metrics and outcomes, shared by pages, charts and exports."""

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
