import pytest

from gsmboard.perturbations import PERTURBATIONS, canonical

ABBREVIATIONS = (
    "Num. Sub.",
    "Digit Exp.",
    "IDF Conv.",
    "Add. Op.",
    "Rev. Op.",
    "Prob. Underst.",
    "Dist. Ins.",
    "Crit. Thinking",
)


@pytest.mark.parametrize("separator", ["_", " ", "-", ""])
def test_case_and_separators_do_not_matter(separator):
    assert tuple(canonical(name.replace("_", separator).title()) for name in PERTURBATIONS) == PERTURBATIONS


def test_abbreviations():
    assert tuple(map(canonical, ABBREVIATIONS)) == PERTURBATIONS


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("distraction insertion", "distractor_insertion"),
        ("numerical variation: digit expansion", "digit_expansion"),
        ("GSM8K", "seed"),
        ("Original", "seed"),
        ("numerical variation", "numerical_variation"),
        ("Swapped Names", "swapped_names"),
    ],
)
def test_other_spellings_and_names_of_a_files_own(spelling, name):
    assert canonical(spelling) == name
