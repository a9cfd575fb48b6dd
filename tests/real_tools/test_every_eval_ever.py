"""An export passes the schemas that Every Eval Ever's own package holds."""

import json

import jsonschema
from every_eval_ever import schema as schemas

from tests.made_up import add_benchmark, add_runs, mostly, questions, write_jsonl


def test_the_record_and_its_instances_are_valid(cli, home, tmp_path):
    add_benchmark(home, 4)
    about = {"tokens": 40, "finish_reason": "stop", "settings": {"temperature": 0.7, "max_tokens": -1, "chat": True}}
    rows = [question.row(mostly(0.7)(question), **about) for question in questions(3)]
    rows[1] |= {"response": None, "error": "Timeout"}
    add_runs([write_jsonl(tmp_path / "tiny.jsonl", rows)])
    cli("export", "tiny", "--to", "every-eval-ever", "--benchmark", "crates", "--out", out := tmp_path / "out")

    (record,), (samples,) = out.rglob("*.json"), out.rglob("*.jsonl")
    jsonschema.validate(json.loads(record.read_text()), schemas.schema_json("eval.schema.json"))
    instances = [json.loads(line) for line in samples.read_text().splitlines()]
    assert len(instances) == len(rows)
    validator = jsonschema.Draft7Validator(schemas.schema_json("instance_level_eval.schema.json"))
    for instance in instances:
        validator.validate(instance)
