"""The command that completes a run of lm-evaluation-harness."""

import json
import subprocess

import pytest

import gsmboard
from tests.made_up import add_benchmark, add_runs, questions, write_jsonl

DATE = "2026-01-02T03-04-05.000006"
KEY = "plum7731"
URL = f"https://ann:{KEY}@models.example/v1/chat/completions"


@pytest.fixture
def report_of(home, tmp_path):
    add_benchmark(home, 2, "gsm-plus")

    def ingest(task, shots=0, summary=None, add=add_runs, **config):
        asked = [question for question in questions(2) if (question.kind == "seed") != task.startswith("gsm_plus")]
        rows = [{"doc": {"question": q.text, "answer": q.gold}, "resps": [[q.response(True)]]} for q in asked]
        write_jsonl(tmp_path / "out" / f"samples_{task}_{DATE}.jsonl", rows)
        config = {"model": "hf", "model_args": "pretrained=org/tiny"} | config
        results = {"results": {}, "configs": {task: {"num_fewshot": shots}}, "config": config} | (summary or {})
        (tmp_path / "out" / f"results_{DATE}.json").write_text(json.dumps(results))
        (report,) = add(tmp_path / "out")
        return report

    return ingest


def commands(report, **variables):
    """The arguments that a shell would give to each lm_eval command."""
    stand_ins = 'lm_eval() { printf "%s\\n" "$@"; }; python() { echo folder; }; '
    lines = [line for line in report.next_step.splitlines() if line.startswith("lm_eval ")]
    printed = (subprocess.check_output(["/bin/bash", "-c", stand_ins + line], env=variables) for line in lines)
    return [" ".join(output.decode().splitlines()) for output in printed]


def test_it_keeps_how_the_model_was_asked_and_no_secret(report_of, tmp_path, home):
    report = report_of(
        "gsm8k",
        model="local-chat-completions",
        model_args={"model": "tiny", "base_url": URL, "api_key": KEY, "num_concurrent": 4},
        gen_kwargs={"max_gen_toks": 2048, "extra_headers": {"X-Key": KEY}},
        limit=2.0,
        summary={"fewshot_as_multiturn": True, "system_instruction": f"Say {KEY}."},
        add=gsmboard.ingest,
    )
    variables = {"BASE_URL": "u", "API_KEY": "k", "EXTRA_HEADERS": "h", "SYSTEM_INSTRUCTION": "s"}
    assert commands(report, **variables) == [
        "--model local-chat-completions --model_args model=tiny,base_url=u,api_key=k,num_concurrent=4 "
        "--apply_chat_template --system_instruction s --gen_kwargs max_gen_toks=2048,extra_headers=h "
        "--limit 16 --tasks gsm_plus --num_fewshot 0 --log_samples --output_path rest"
    ]
    with pytest.raises(subprocess.CalledProcessError):
        commands(report)
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    for secret in (KEY, "models.example"):
        assert secret not in report.text() + json.dumps(report.to_dict()) and secret.encode() not in stored


def test_an_adapter_keeps_its_base_model_and_a_chat_its_one_turn(report_of):
    arguments = "pretrained=/private/base,peft=org/it's-tuned,dtype=float16,load_in_4bit=True,max_gen_toks=512"
    report = report_of("gsm_plus", model="vllm", model_args=arguments, summary={"chat_template": "{{ messages }}"})
    assert commands(report, PRETRAINED="base") == [
        "--model vllm --model_args "
        "pretrained=base,peft=org/it's-tuned,dtype=float16,load_in_4bit=True,max_gen_toks=512 "
        "--apply_chat_template --fewshot_as_multiturn false --gen_kwargs max_gen_toks=512 "
        "--tasks gsm8k --num_fewshot 0 --log_samples --output_path rest"
    ]


@pytest.mark.parametrize(
    ("task", "limit", "expected"),
    [
        ("gsm8k", 100, "--limit 800 --tasks gsm_plus"),
        ("gsm_plus", 100, "--limit 13 --tasks gsm8k"),
        ("gsm_plus", 0.1, "--limit 0.1 --tasks gsm8k"),
        ("gsm_plus_mini", 100, "org/tiny --tasks gsm8k"),
        ("gsm8k", None, "org/tiny --tasks gsm_plus"),
    ],
)
def test_the_limit_reaches_the_same_seeds(report_of, task, limit, expected):
    (command,) = commands(report_of(task, limit=limit))
    assert expected in command


def test_our_task_is_offered_where_the_harness_would_show_other_examples(report_of):
    rest, both = commands(report_of("gsm8k", shots=5, limit=10))
    assert "--limit 80 --tasks gsm_plus --num_fewshot 5" in rest
    assert both == (
        "--model hf --model_args pretrained=org/tiny --limit 90 --tasks gsmboard --include_path folder "
        "--log_samples --output_path both"
    )


def test_a_task_with_its_own_prompt_is_not_completed_with_another(report_of):
    report = report_of("gsm8k_cot_zeroshot")
    (command,) = commands(report)
    assert "--tasks gsmboard" in command and "--into" not in report.next_step


def test_the_command_is_no_part_of_the_run(report_of):
    first, second = report_of("gsm8k"), report_of("gsm8k", model="vllm", limit=2)
    assert (second.run_id, second.status) == (first.run_id, "unchanged")


def test_without_its_results_file_no_back_end_is_made_up(report_of, tmp_path):
    report_of("gsm8k")
    (tmp_path / "out" / f"results_{DATE}.json").unlink()
    (report,) = add_runs(tmp_path / "out", model="other")
    assert commands(report) == [] and "same lm_eval command with --tasks gsm_plus" in report.next_step
