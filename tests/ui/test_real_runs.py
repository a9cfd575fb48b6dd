"""Two real runs, from their upload to the responses behind a weakness."""

import re

import pytest

from tests.ui.drawn import Page


def pair_counts(page):
    counts = r"(\d+) both correct, (\d+) seed only, (\d+) variant only, (\d+) both wrong"
    return list(map(int, re.search(counts, page.text).groups()))


def test_real_runs_stand_beside_gpt4_as_partial(cli, table, shared_data, monkeypatch):
    monkeypatch.setattr("gsmboard.ui.session.is_local", lambda: True)
    cli("benchmark", "add", shared_data / "benchmarks" / "gsm-plus-testmini.jsonl", "--name", "gsm-plus-mini")
    page = Page("submit")
    for name, shown, counts in (
        ("llama-3.1-70b.jsonl", "138 pairs", [116, 16, 4, 2]),
        ("llama-3.1-8b.jsonl", "301: not in gsm-plus-mini", [87, 34, 9, 8]),
    ):
        page.upload((shared_data / "predictions" / name).read_bytes(), name).sees(shown)
        assert pair_counts(page) == pytest.approx(counts, abs=3)
        page.press("Add to the board").sees("Added to the board")
    large, small = table()
    assert [large["both_correct"], small["both_correct"]] == pytest.approx([116, 87], abs=3)

    rows = [row for block in Page("leaderboard").sees("Partial runs").tables for row in block]
    assert [row.split()[0] for row in (rows[0], *rows[-2:])] == ["GPT-4", "llama-3.1-70b", "llama-3.1-8b"]
    assert not any("‡ doubt" in row for row in rows[-2:])
    names = ("GPT-4", "llama-3.1-70b (partial)", "llama-3.1-8b (partial)")
    Page("pairs").sees(*names)
    perturbations = Page("perturbations").sees(*names)

    # From the 8B model's weakness to its responses, and on to the other run.
    assert any(row.startswith("llama-3.1-8b (partial) Critical thinking") for row in perturbations.tables[0])
    _, last_bar = perturbations.marks(chart=7)[-1]
    items = Page.at(last_bar).sees("What exactly", "Responses of llama-3.1-8b")
    assert all(row.startswith("Critical thinking") for row in items.tables[0])
    compared = Page.at(re.search(r'href="([^"]*)"[^>]*>Is another run better here', items.html)[1])
    compared.sees("llama-3.1-70b (partial) is ahead of llama-3.1-8b (partial) under critical thinking, but that may be")
    assert re.search(r"Critical thinking & [\d.]+\\% & [\d.]+\\% & \+", compared.download("LaTeX", 1).decode())
    assert len(Page("runs", run=small["run_id"]).download("Results JSONL").splitlines()) == 802
