"""How a model is asked for each perturbation: an instruction, and two worked examples as earlier turns of the chat."""

from gsmboard.perturb.problems import Problem
from gsmboard.runner.prompts import PLACEHOLDER, Prompt, few_shot
from gsmboard.runner.worked_examples import WorkedExample

_ROLLS = Problem.of(
    "A baker makes 6 trays of 14 rolls. She sells 50 rolls. How many rolls are left?",
    "She makes 6 * 14 = 84 rolls.\nShe has 84 - 50 = 34 rolls left.",
    "34",
)
_CYCLING = Problem.of(
    "Omar cycles 9 km to work and 7 km back. He works 5 days a week. How far does he cycle in a week?",
    "He cycles 9 + 7 = 16 km a day.\nIn a week he cycles 16 * 5 = 80 km.",
    "80",
)
EXAMPLE_SEEDS = (_ROLLS, _CYCLING)

_TASKS = {
    "numerical_substitution": "Replace some of its numbers with others that have as many digits. Change no word.",
    "digit_expansion": "Give some of its numbers more digits, as from 16 to 1650. Change no word.",
    "integer_decimal_fraction_conversion": "Turn some of its whole numbers into decimals or fractions, where such "
    "amounts make sense. Change as few words as you can.",
    "adding_operation": "Add one statement, so that it takes one more operation and has another answer.",
    "reversing_operation": "State its answer as a fact, leave out one of its numbers, and ask for that number.",
    "problem_understanding": "Tell it in other words. Keep every fact and number, and the answer.",
    "distractor_insertion": "Add one sentence that is on its topic and has a number, but has no bearing on the "
    "answer. Change nothing else, and do not say that the sentence is irrelevant.",
    "critical_thinking": "Remove one fact that is needed, so that it cannot be solved. Do not hint that something "
    "is missing. As the solution, say what is missing, and end with #### None.",
}
EXAMPLES = {
    "numerical_substitution": (
        Problem.of(
            "A baker makes 8 trays of 13 rolls. She sells 45 rolls. How many rolls are left?",
            "She makes 8 * 13 = 104 rolls.\nShe has 104 - 45 = 59 rolls left.",
            "59",
        ),
        Problem.of(
            "Omar cycles 6 km to work and 8 km back. He works 4 days a week. How far does he cycle in a week?",
            "He cycles 6 + 8 = 14 km a day.\nIn a week he cycles 14 * 4 = 56 km.",
            "56",
        ),
    ),
    "digit_expansion": (
        Problem.of(
            "A baker makes 65 trays of 140 rolls. She sells 5200 rolls. How many rolls are left?",
            "She makes 65 * 140 = 9100 rolls.\nShe has 9100 - 5200 = 3900 rolls left.",
            "3900",
        ),
        Problem.of(
            "Omar cycles 29 km to work and 31 km back. He works 5 days a week. How far does he cycle in a week?",
            "He cycles 29 + 31 = 60 km a day.\nIn a week he cycles 60 * 5 = 300 km.",
            "300",
        ),
    ),
    "integer_decimal_fraction_conversion": (
        Problem.of(
            "A baker makes 6 trays of 14 rolls. She sells 3/4 of the rolls. How many rolls are left?",
            "She makes 6 * 14 = 84 rolls.\nShe sells 84 * 3/4 = 63 rolls.\nShe has 84 - 63 = 21 rolls left.",
            "21",
        ),
        Problem.of(
            "Omar cycles 9.5 km to work and 7.2 km back. He works 5 days a week. How far does he cycle in a week?",
            "He cycles 9.5 + 7.2 = 16.7 km a day.\nIn a week he cycles 16.7 * 5 = 83.5 km.",
            "83.5",
        ),
    ),
    "adding_operation": (
        Problem.of(
            "A baker makes 6 trays of 14 rolls. She sells 50 rolls. Then she gives 9 rolls to a neighbour. How many "
            "rolls are left?",
            "She makes 6 * 14 = 84 rolls.\nAfter selling, she has 84 - 50 = 34.\nShe has 34 - 9 = 25 rolls left.",
            "25",
        ),
        Problem.of(
            "Omar cycles 9 km to work and 7 km back. He works 5 days a week. On Sunday he cycles 12 km to a lake. "
            "How far does he cycle in a week?",
            "He cycles 9 + 7 = 16 km a day.\nFor work that is 16 * 5 = 80 km.\nIn all he cycles 80 + 12 = 92 km.",
            "92",
        ),
    ),
    "reversing_operation": (
        Problem.of(
            "A baker makes 6 trays of 14 rolls. She sells some, and 34 rolls are left. How many rolls does she sell?",
            "She makes 6 * 14 = 84 rolls.\nShe sells 84 - 34 = 50 rolls.",
            "50",
        ),
        Problem.of(
            "Omar cycles 9 km to work and 7 km back. He cycles 80 km in a week. How many days a week does he work?",
            "He cycles 9 + 7 = 16 km a day.\nHe works 80 / 16 = 5 days.",
            "5",
        ),
    ),
    "problem_understanding": (
        Problem.of(
            "Customers buy 50 of the rolls that a baker has made on 6 trays, with 14 on each. How many remain unsold?",
            _ROLLS.solution,
            "34",
        ),
        Problem.of(
            "On each of his 5 working days, Omar rides 9 km in the morning and 7 km on his way home. What distance "
            "does he cover in a week?",
            _CYCLING.solution,
            "80",
        ),
    ),
    "distractor_insertion": (
        Problem.of(
            "A baker makes 6 trays of 14 rolls. Each tray bakes for 18 minutes. She sells 50 rolls. How many rolls "
            "are left?",
            _ROLLS.solution,
            "34",
        ),
        Problem.of(
            "Omar cycles 9 km to work and 7 km back. His sister walks 3 km to school. He works 5 days a week. How far "
            "does Omar cycle in a week?",
            _CYCLING.solution,
            "80",
        ),
    ),
    "critical_thinking": (
        Problem.of(
            "A baker makes 6 trays of rolls. She sells 50 rolls. How many rolls are left?",
            "We do not know how many rolls are on a tray.",
            "None",
        ),
        Problem.of(
            "Omar cycles 9 km to work and 7 km back. How far does he cycle in a week?",
            "We do not know how many days a week he works.",
            "None",
        ),
    ),
}


def prompt_for(perturbation: str) -> Prompt:
    """The prompt takes a seed's `text`. Every turn repeats the task, since small models tend to copy the seed."""
    template = f"Original {PLACEHOLDER}\n\nRewrite this problem. {_TASKS[perturbation]}"
    instruction = (
        "You write variants of math word problems. A variant must make sense by itself, in the language of the "
        'original. Reply with "New problem:" and the variant, then "Solution:" and its solution, one calculation a '
        "line. End with #### and the final number."
    )
    pairs = zip(EXAMPLE_SEEDS, EXAMPLES[perturbation], strict=True)
    examples = [WorkedExample(seed.text, f"New {variant.text}") for seed, variant in pairs]
    return few_shot(perturbation, instruction, examples, template)
