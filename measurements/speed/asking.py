"""`gsmboard run` beside its peers. The endpoint answers at once and the model is tiny, so that only overhead counts."""

import json
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle
from pathlib import Path

from measurements.speed import inputs
from measurements.speed.processes import Cost
from measurements.speed.workload import Timing, Workload

_ROOT = Path(__file__).resolve().parents[2]
_HEAVY_PYTHON = str(_ROOT / ".venv-heavy" / "bin" / "python")  # `make test-train` installs it.
_SEEDS, _CONCURRENCY, _BATCH, _TOKENS = 100, 8, 32, 64


class _Endpoint(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Replying)
        self.responses = cycle(row["response"] for row in inputs.prose_responses())
        self.arrivals: list[float] = []

    def time_for_a_request(self, expected: int) -> Cost:
        """It leaves out the client's start and its grading."""
        arrivals, self.arrivals = self.arrivals, []
        assert len(arrivals) == expected, f"The client sent {len(arrivals)} requests, not {expected}."
        return Cost((max(arrivals) - min(arrivals)) / expected)


class _Replying(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Endpoint

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.arrivals.append(time.perf_counter())
        choice = {"index": 0, "finish_reason": "stop", "message": {"content": next(self.server.responses)}}
        body = json.dumps({"choices": [choice]}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments: object) -> None:
        pass


def ask(workload: Workload) -> Iterator[Timing]:
    if workload.store.python != sys.executable:  # The yardsticks here are the peers, not another release.
        return
    with tempfile.TemporaryDirectory() as temporary:
        folder, seeds = Path(temporary), _SEEDS * workload.samples
        store = workload.store._replace(home=folder / "home", python=_HEAVY_PYTHON)
        benchmark = inputs.write_jsonl(folder / "benchmark.jsonl", inputs.benchmark(seeds))
        store.gsmboard("benchmark", "add", benchmark, "--name", "part")
        run = ["run", "--benchmark", "part", "--model", "any"]

        with _Endpoint() as endpoint:
            threading.Thread(target=endpoint.serve_forever, daemon=True).start()
            url = f"http://127.0.0.1:{endpoint.server_port}/v1"
            cost = store.gsmboard(*run, "--base-url", url, "--concurrency", _CONCURRENCY, "--out", folder / "a.jsonl")
            yield "Asking an endpoint 900 questions", "command", cost
            yield "One request of those", "command", endpoint.time_for_a_request(9 * seeds)
            cost = store.run_python(
                *("-m", "lm_eval", "--tasks", "gsmboard", "--include_path", _ROOT / "gsmboard/integrations/lm_eval"),
                *("--metadata", '{"benchmark": "part"}', "--log_samples", "--output_path", folder / "out"),
                *("--model", "local-chat-completions", "--apply_chat_template", "--model_args"),
                f"model=any,base_url={url}/chat/completions,num_concurrent={_CONCURRENCY}",
            )
            yield "Those questions, by lm-eval", "yardstick", cost
            yield "One request, by lm-eval", "yardstick", endpoint.time_for_a_request(9 * seeds)
            endpoint.shutdown()

        model, asked = folder / "model", folder / "b.jsonl"
        making = [_HEAVY_PYTHON, "-m", "measurements.tiny_model", benchmark, model, "--width", "128"]
        subprocess.run(making, cwd=_ROOT, check=True, capture_output=True)
        options = ["--prompt", "plain", "--max-tokens", _TOKENS, "--batch-size", _BATCH, "--out", asked]
        yield "Asking a local model 900 questions", "command", store.gsmboard(*run, "--local", model, *options)
        questions = ({"question": question} for question in inputs.golds(inputs.benchmark(seeds)))
        in_order = inputs.write_jsonl(folder / "questions.jsonl", questions)
        cost = store.run_python(Path(__file__).with_name("plain_generate.py"), model, in_order, _BATCH, _TOKENS)
        yield "Those questions, by plain `generate`", "yardstick", cost
