"""Every Eval Ever's instances, in the shapes that its converters write."""

import json

from gsmboard.formats import read_results
from tests.formats.files import (
    SEED,
    SEED_REPLY,
    VARIANT,
    VARIANT_REPLY,
    document,
    fields,
    jsonl,
    read,
    refusal,
    save,
    take_failures,
)


def instance(question=SEED, *responses, score=1.0, **others):
    row = {
        "schema_version": "0.3.0",
        "evaluation_id": "plums/lab/tiny/1",
        "model_id": "lab/tiny",
        "evaluation_name": "plums",
        "sample_id": str(len(question)),
        "interaction_type": "single_turn",
        "input": {"raw": question, "reference": ["Three sixes.\n#### 18"]},
        "output": {"raw": list(responses)},
        "answer_attribution": [],
        "evaluation": {"score": score, "is_correct": score > 0},
    }
    return row | others


def samples(*rows, name="a_samples.jsonl"):
    return jsonl(rows, name)


def aggregate(name="a.json", temperature=0.5, rows=1):
    config = {"generation_args": {"temperature": temperature}, "additional_details": {"reasoning_effort": '"low"'}}
    other_task = {"evaluation_name": "pears", "generation_config": {"generation_args": {"temperature": 2}}}
    record = {
        "schema_version": "0.3.0",
        "model_info": {"name": "tiny", "id": "lab/tiny"},
        "evaluation_results": [other_task, {"evaluation_name": "plums", "generation_config": config}],
        "detailed_evaluation_results": {"format": "jsonl", "total_rows": rows} if rows else None,
    }
    return document(record, name)


def test_an_instance_gives_its_response_and_the_aggregate_beside_it_the_settings(tmp_path):
    usage = {"input_tokens": 20, "output_tokens": 9, "reasoning_tokens": 4, "total_tokens": 29}
    row = instance(SEED, SEED_REPLY, token_usage=usage, metadata={"stop_reason": "max_tokens", "epoch": "2"})
    file = read(save(tmp_path, samples(row), aggregate(rows=3)))
    assert (file.format, file.is_guessed) == ("Every Eval Ever", False)
    assert fields(file, "model", "question", "response", "gold", "correct", "tokens", "finish_reason", "sample") == [
        ("lab/tiny", SEED, SEED_REPLY, "18", True, 9, "length", 1)
    ]
    assert fields(file, "settings") == [{"reasoning_effort": "low", "temperature": 0.5}]
    assert file.notes == ["The aggregate record counts 3 rows, and the file has 1."]


def test_each_file_in_a_folder_takes_the_aggregate_with_its_uuid(tmp_path):
    row = instance(SEED, SEED_REPLY)
    both = [samples(row), aggregate(), samples(row, name="b_samples.jsonl"), aggregate("b.json", temperature=1)]
    save(tmp_path, *both, aggregate("c.json", rows=0))
    first, second = read_results([tmp_path])
    assert [file.records[0].settings["temperature"] for file in (first, second)] == [0.5, 1]
    assert "c.json: this Every Eval Ever record holds figures, and no responses" in first.notes[0]


def test_an_aggregate_alone_says_where_the_responses_are():
    for record in (aggregate(), aggregate(rows=0)):
        error = refusal(record)
        assert "no response" in error.cause
        assert "UUID_samples.jsonl" in error.remedy


def test_a_response_with_a_row_for_each_metric_is_read_once():
    usage = {"input_tokens": 20, "output_tokens": 9, "reasoning_tokens": 4, "total_tokens": 33}
    rows = [instance(SEED, SEED_REPLY, evaluation_result_id=metric, token_usage=usage) for metric in ("em", "f1")]
    file = read(samples(*rows, instance(VARIANT, VARIANT_REPLY, VARIANT_REPLY, token_usage=usage)))
    assert fields(file, "response", "sample", "correct", "tokens") == [
        (SEED_REPLY, 0, True, 13),
        (VARIANT_REPLY, 0, None, None),
        (VARIANT_REPLY, 1, None, None),
    ]


def test_conversations_and_failures():
    turns = [{"role": "user", "content": SEED}, {"role": "assistant", "content": SEED_REPLY}]
    chat = instance(json.dumps(turns[:1]), interaction_type="multi_turn", output=None, messages=turns)
    file = read(samples(chat, instance(VARIANT, "", error="Timeout")))
    assert take_failures(file) == [VARIANT]
    assert fields(file, "question", "response") == [(SEED, SEED_REPLY)]


def test_a_filters_answers_are_not_taken_for_responses():
    rows = [
        instance(SEED, answer, score=score, evaluation_name=f"plums/{name}", metadata={"filter": name})
        for name, answer, score in (("strict-match", "[invalid]", 0), ("flexible-extract", "18", 1))
    ]
    file = read(samples(*rows))
    assert fields(file, "response", "correct") == [(None, False)]
    assert "those of the filter strict-match" in file.notes[0]


def test_a_scorers_answers_with_a_mean_over_epochs_are_refused(tmp_path):
    row = instance(SEED, "18", score=0.5, metadata={"stop_reason": "stop", "epoch": "1"})
    error = refusal(save(tmp_path, samples(row), aggregate()).parent)
    assert (error.line, error.remedy) == (1, "Give the harness's own log instead.")


def test_a_damaged_row_is_named():
    error = refusal(samples(instance(SEED, SEED_REPLY), instance(VARIANT, VARIANT_REPLY, input=VARIANT)))
    assert (error.file, error.line) == ("a_samples.jsonl", 2)
