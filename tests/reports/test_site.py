"""The static site's files. What its scripts do is in tests/browser/test_site.py."""

import html
import re
from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gsmboard
from gsmboard.reports import site
from gsmboard.reports.site import comparisons
from gsmboard.reports.site.address import FileAddress
from gsmboard.store.catalog import Catalog
from tests.made_up import KINDS, add_benchmark, add_runs, mostly, questions, write_jsonl, write_run

FEW = (*KINDS[:2], KINDS[-1])


@pytest.fixture(autouse=True)
def without_published_rows(monkeypatch):
    """Their reports would take most of the time. The browser's site has them."""
    monkeypatch.setattr(Catalog, "studies", lambda catalog: [])


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*") if path.is_file()}


def broken_links(files):
    pages = {name: text for name, text in files.items() if name.endswith(".html")}
    links = {link for text in pages.values() for link in re.findall(r'(?:href|src|data-chart|data-file)="(.*?)"', text)}
    charts = (text for name, text in files.items() if name.startswith("charts/"))
    links |= {link for text in charts for link in re.findall(r'"(\./.*?)"', text)}
    paths = {urlsplit(html.unescape(link)).path.removeprefix("./") for link in links if not link.startswith("data:")}
    assert len(paths) > 10
    return paths - files.keys()


def test_only_chosen_runs_go_in_and_without_responses_no_text_does(cli, home, tmp_path):
    add_benchmark(home, 4)
    silent = (q.row(response="Quinces, I would say.", temperature=int(q.kind == "seed")) for q in questions(4, FEW))
    (doubted,) = add_runs(write_jsonl(tmp_path / "shown.jsonl", silent))
    add_runs(write_run(tmp_path / "unreleased.jsonl", 4, mostly(0.9), FEW))
    assert doubted.doubts
    (out := tmp_path / "site").mkdir()
    named = ["--benchmark", "crates"]
    (out / ".nojekyll").write_text("kept")

    assert "1 run, with their questions" in cli("site", "--out", out, *named, "--include", "shown").stdout
    files = contents(out)
    holding = {name.partition("/")[0] for name, text in files.items() if "Quinces" in text}
    assert "responses" in holding and "index.html" not in holding
    assert not [name for name, text in files.items() if re.search("unreleased|rank \\d", text) and "assets" not in name]
    assert not broken_links(files)

    (out / "CNAME").write_text("kept")
    cli("site", "--out", out, "--include", "shown", "--no-responses", "--submit-to", "ada/results")
    files = contents(out)
    assert not [name for name, text in files.items() if re.search("Quinces|Crate \\d|Adding them up", text)]
    assert "‡ doubt" in files["index.html"]
    assert "Select a bar" not in files["perturbations.html"] + files["pairs.html"]
    assert "gsmboard submit out/ --to ada/results" in files["submit.html"]
    assert broken_links(files) == {"/datasets/ada/results"}
    assert (files["CNAME"], files[".nojekyll"], (out / "responses").exists()) == ("kept", "kept", False)


def test_the_same_board_gives_the_same_bytes_also_with_no_benchmark(tmp_path, many_duckdb_threads):
    (report,) = add_runs(write_run(tmp_path / "own.jsonl", 3, mostly(0.6), FEW[:2], own_gold=True))
    for name in "ab":
        site.write(gsmboard.Board(), [report.run_id], tmp_path / name)
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    assert not broken_links(contents(tmp_path / "a"))


def test_writing_again_keeps_whole_files_and_gives_the_bytes_of_a_new_site(home, tmp_path):
    add_benchmark(home, 3)
    (first,) = add_runs(write_run(tmp_path / "first.jsonl", 3, mostly(0.6), FEW))
    (second,) = add_runs(write_run(tmp_path / "second.jsonl", 3, mostly(0.9), FEW))
    again, both = tmp_path / "again", [first.run_id, second.run_id]
    site.write(gsmboard.Board(), both, again)
    fresh = contents(again)
    whole, damaged = (min((again / "responses" / run_id).iterdir()) for run_id in both)
    written = whole.stat().st_mtime_ns
    damaged.write_text("cut sho")
    site.write(gsmboard.Board(), both, again)
    assert contents(again) == fresh
    assert whole.stat().st_mtime_ns == written


def test_the_site_compares_its_runs_and_says_whether_a_gap_may_be_chance(tmp_path):
    def add(name, right, seeds=6):
        return add_runs(write_run(tmp_path / f"{name}.jsonl", seeds, right, FEW[:2], own_gold=True))[0].run_id

    ids = [add("ann", lambda q: True), add("bob", lambda q: q.seed > 0), add("apart", lambda q: False, [9])]
    site.write(gsmboard.Board(), ids, tmp_path / "site", responses=False)
    files = contents(tmp_path / "site")
    verdict = "ann (partial) is ahead of bob (partial), but that may be chance"
    pair = files[f"compare.first-{ids[0]}.second-{ids[1]}.html"]
    assert verdict in pair and "data-chart" in pair and "All overall metrics" in pair
    assert verdict in files["compare.html"] and "have no shared items" in files["compare.html"]
    assert 'href="./compare.html"' in files["index.html"]
    assert not broken_links(files)


@pytest.mark.parametrize(("runs", "pairs"), [(1, 0), (4, 6), (5, 7), (200, 397)])
def test_the_compared_pairs_grow_in_step_with_the_runs(runs, pairs):
    chosen = comparisons.chosen_pairs(range(runs))
    assert len(set(chosen)) == len(chosen) == pairs
    assert all({(0, run), (run - 1, run)} <= set(chosen) for run in range(1, runs))


def test_what_is_refused_changes_no_folder(cli, home, tmp_path):
    add_benchmark(home, 2)
    (report,) = add_runs(write_run(tmp_path / "gone.jsonl", 2))
    before = sorted(tmp_path.iterdir())
    assert "Give a new or an empty folder" in cli("site", "--out", tmp_path, status=1).stderr
    assert "no run named" in cli("site", "--out", tmp_path / "new", "--include", "nobody", status=1).stderr
    assert "OWNER/NAME" in cli("site", "--out", tmp_path / "new", "--submit-to", "a b", status=1).stderr
    cli("remove", "gone")
    assert "was removed" in cli("site", "--out", tmp_path / "new", "--include", report.run_id, status=1).stderr
    assert sorted(tmp_path.iterdir()) == before


@given(st.lists(st.text() | st.sampled_from(["a", "A", "a.show-delta", "../a", "a b", "a-b"]), min_size=2, unique=True))
def test_each_view_has_a_plain_file_name_of_its_own(models):
    names = [FileAddress("prompts", {"model": [model]}).file for model in models]
    assert len({name.lower() for name in names}) == len(models)
    assert all(re.fullmatch(r"prompts\.model-[a-z0-9_~-]{1,64}\.html", name) for name in names)
