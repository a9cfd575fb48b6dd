"""Tables with one pair a row."""

import pytest

from tests.formats.files import SEED, SEED_REPLY, VARIANT, VARIANT_REPLY, delimited, fields, jsonl, read, refusal

KINDS = ("numerical substitution", "digit expansion")


def verdicts(ids, seed_golds, seed_correct=(True,) * 4):
    columns = ("id", "perturbation_type", "original_answer", "original_correct")
    rows = zip(ids, KINDS * 2, seed_golds, seed_correct, strict=True)
    return read(delimited([dict(zip(columns, row, strict=True)) | {"perturbed_correct": 0} for row in rows]))


def families(file):
    """For each variant, the number of its seed."""
    seeds = [seed for seed in fields(file, "seed_question") if seed]
    return [list(dict.fromkeys(seeds)).index(seed) for seed in seeds]


@pytest.mark.parametrize(
    "names",
    [
        ("seed_question", "seed_response", "seed_answer", "question", "response", "answer"),
        ("question", "original_output", "answer", "perturbed_question", "perturbed_output", "perturbed_answer"),
        ("question_orig", "response_orig", "gold_orig", "question_variant", "response_variant", "gold_variant"),
    ],
)
def test_a_row_with_text_gives_a_seed_and_a_variant(names):
    row = dict(zip(names, (SEED, SEED_REPLY, 18, VARIANT, VARIANT_REPLY, 18000), strict=True))
    file = read(jsonl([row | {"perturbation": KINDS[1], "model": "m"}]))
    assert file.has_text
    assert fields(file, "question", "response", "gold", "perturbation", "seed_question", "model") == [
        (SEED, SEED_REPLY, "18", "seed", None, "m"),
        (VARIANT, VARIANT_REPLY, "18000", "digit_expansion", SEED, "m"),
    ]


@pytest.mark.parametrize(
    ("ids", "seed_golds", "expected"),
    [
        ((0, 1, 8, 9), (5, 5, 5, 5), [0, 0, 1, 1]),
        ((1, 8, 9, 16), (5, 5, 7, 7), [0, 0, 1, 1]),
        ((0, 1, 8, 9), (5, None, 7, 7), [0, 0, 1, 1]),
        ((3, 3, 4, 4), (5, 5, 5, 5), [0, 0, 1, 1]),
        ((0, 1, 2, 3), (5, 5, 7, 7), [0, 0, 1, 1]),
        ((0, 1, 2, 3), (5, 5, 5, 5), [0, 0, 1, 1]),
        ((0, 1, 2, 3), (5, 6, 7, 8), [0, 1, 2, 3]),
    ],
)
def test_rows_without_text_share_a_seed_where_the_file_bears_it_out(ids, seed_golds, expected):
    file = verdicts(ids, seed_golds)
    assert families(file) == expected
    assert not file.has_text
    assert len(set(fields(file, "question"))) == 4 + len(set(expected))


def test_only_a_seed_with_conflicting_results_is_tagged():
    records = verdicts((0, 1, 8, 9), (5, 5, 7, 7), (True, False, True, True)).records
    seeds = {(record.question, record.pair_tag): record.correct for record in records if record.perturbation == "seed"}
    variants = [record for record in records if record.seed_question]
    assert [seeds[record.seed_question, record.pair_tag] for record in variants] == [True, False, True, True]
    assert [record.pair_tag is not None for record in variants] == [True, True, False, False]


def test_the_seeds_columns_can_be_chosen():
    upload = jsonl([{"seed_question": SEED, "before": SEED_REPLY, "question": VARIANT, "after": VARIANT_REPLY}])
    file = read(upload, columns={"seed_response": "before", "response": "after"})
    assert fields(file, "response") == [SEED_REPLY, VARIANT_REPLY]
    assert "for the variant" in refusal(upload, columns={"seed_response": "before"}).cause


def test_a_row_of_units_does_not_part_the_seeds():
    rows = [{"id": number, "seed_gold": 5, "seed_correct": 1, "variant_correct": 0} for number in (0, 1, 8)]
    assert families(read(delimited([dict.fromkeys(rows[0], "-"), *rows]))) == [0, 0, 1]
