"""Running the same command again."""

import signal
import subprocess
import sys
import threading

import pytest


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_goes_on_without_asking_again(arguments, run, server, rows, table, ending):
    stalled = threading.Event()

    def stall_on_the_fifth(request):
        if len(server.seen) == 5:
            stalled.set()
            server.hang()

    server.behave = stall_on_the_fifth
    with subprocess.Popen(
        [sys.executable, "-m", "gsmboard", *arguments, "--concurrency", "1"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job inherits it ignored.
    ) as process:
        try:
            assert stalled.wait(120)
            assert "Another run is writing" in run(status=1).stderr
            process.send_signal(ending)
            said = process.communicate(timeout=120)[1]
        finally:
            process.kill()
    if ending == signal.SIGINT:
        assert process.returncode == 130 and "Interrupted, with 4 responses" in said and "Traceback" not in said
    assert "4 of 9 responses" in run().stderr
    asked = [request.question for request in server.seen]
    assert len(asked) == 10 and not set(asked[:4]) & set(asked[4:])
    assert len(rows()) == 9 and table()[0]["accuracy"] == 1


@pytest.mark.parametrize(("bytes_lost", "requests"), [(0, 0), (1, 0), (40, 1)])
def test_only_a_torn_sample_is_asked_again(ask, server, out, rows, bytes_lost, requests):
    ask("--samples", 2)
    whole = out.read_bytes()
    out.write_bytes(whole[: len(whole) - bytes_lost])
    server.seen.clear()
    ask("--samples", 2)
    assert [request.body.get("n", 1) for request in server.seen] == [1] * requests
    assert len(rows()) == 18 and out.read_bytes().endswith(b"}\n")


def test_more_seeds_add_to_the_file(ask, server, rows):
    ask()
    ask("--seeds", 2)
    assert len(server.seen) == len(rows()) == 18


def test_a_file_is_not_resumed_in_another_way(ask, server, out, tmp_path):
    template = tmp_path / "mine.txt"
    template.write_text("Solve: {question}")
    ask("--prompt", template)
    before = out.read_bytes()
    for change, cause in (
        (["--model", "huge"], "model tiny, not huge"),
        (["--prompt", "pot"], "prompt mine, not pot"),
        (["--max-tokens", 5], "max_tokens 1024, not 5"),
        (["--setting", "revision=b2"], "revision unset, not b2"),
    ):
        assert cause in ask("--prompt", template, *change, status=1).stderr
    template.write_text("Think, then solve: {question}")
    assert "another wording" in ask("--prompt", template, status=1).stderr
    assert out.read_bytes() == before and len(server.seen) == 9


@pytest.mark.parametrize("content", ["my notes", '{"question": "Why?", "response": "So."}\n'])
def test_another_file_is_left_alone(run, out, content):
    out.write_text(content)
    assert "line 1: this is not a row" in run(status=1).stderr
    assert out.read_text() == content
