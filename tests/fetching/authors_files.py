"""Made-up questions and responses in the layouts of the two collections."""

import json

from gsmboard.formats.perturbation_names import IN_GSM_PLUS_FILES

SETS = {"symbolic": "", "p1": " A tag says 1.", "p2": " Two tags say 2."}
EXAMPLE = "Q: A box has 1 nut and gets 1. How many nuts?\nA: Let's think step by step. The final answer is 2.\n"


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def gsm_plus_file(model, questions, right):
    rows = [_gsm_plus_row(model, at, question, right(question)) for at, question in enumerate(questions)]
    return lines(rows) if model.startswith(("ToRA", "SEGO")) else json.dumps(rows, indent=4).encode()


def _gsm_plus_row(model, at, question, is_right):
    text, response = question.text, question.response(is_right)
    answer = question.gold if is_right else "1"
    solution = f"The crate ends with that many pears.\n#### {question.gold}"
    if model.startswith("MetaMath"):
        prompt = f"### Instruction:\n{text}\n\n### Response:"
        return {"input": prompt, "answer": question.gold, "completion": response, "pred": answer, "result": is_right}
    if model.startswith("ToRA"):
        own = {"gt_cot": solution, "gt": question.gold, "code": repr([response]), "pred": [answer], "report": [None]}
        return {"idx": at, "question": text, **own, "result": is_right}
    if model.startswith("SEGO"):
        program = f'def solve() -> float:\n    """ {text} """\n    return {answer}'
        return {"task_id": f"task{at}", "solution": program, "is_correct": is_right}
    kind = IN_GSM_PLUS_FILES.get(question.kind, "gsm8k")
    own = {"model_prediction": response, "pred": answer, "gold": question.gold, "result": is_right}
    return {"question": text, "answer": solution, "type": kind, **own}


def symbolic_question(template, condition="gsm8k", instance=0):
    """The question and its gold."""
    if condition == "gsm8k":
        return f"Crate {template} holds 10 pears and gets 2 more. How many pears are in it?", 12
    plums = 20 + instance
    return (
        f"Crate {template} holds {plums} plums and gets 2 more.{SETS[condition]} How many plums are in it?",
        plums + 2,
    )


def symbolic_benchmark_file(condition, templates, instances):
    rows = []
    for template in range(templates):
        seed, seed_gold = symbolic_question(template)
        for instance in range(instances):
            question, gold = symbolic_question(template, condition, instance)
            original = {"original_question": seed, "original_answer": f"Add them.\n#### {seed_gold}"}
            rows.append(
                {"id": template, "instance": instance, "question": question, "answer": f"#### {gold}"} | original
            )
    return lines(rows)


class StudyRun:
    """One model's folder in the 2026 study. Each attempt adds a line to both files."""

    def __init__(self):
        self.requests, self.replies = [], []

    def ask(self, custom_id, question, text, stop_reason="end_turn"):
        """Without a question, the prompt is only a hash. Without a text, the request fails."""
        shared = {"custom_id": custom_id, "model": "vendor.scripted-v1:0"}
        request = shared | {"route": "bedrock", "max_tokens": 512, "temperature": 0.0, "prompt_sha256": "0" * 64}
        if question:
            request["prompt"] = f"Solve these.\n\n{EXAMPLE}\n{EXAMPLE}\nQ: {question}\nA: Let's think step by step."
        if text is None:
            reply = {"type": "errored", "error": "HTTP 502"}
        else:
            reply = {"type": "succeeded", "text": text, "stop_reason": stop_reason, "usage": {"input": 90, "output": 7}}
        self.requests.append(request)
        self.replies.append(shared | reply | {"date_utc": "2026-11-06T23:03:03+00:00", "latency_s": 1.0})
