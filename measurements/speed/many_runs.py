"""A board of 50 full runs, or at ten times the size, of 500."""

import json
import statistics
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from urllib.request import urlopen

import numpy as np
import pyarrow as pa
from playwright.sync_api import Page

from gsmboard import disk
from gsmboard.pipeline.read import Options
from gsmboard.pipeline.stages import prepare
from gsmboard.store.catalog import Catalog
from gsmboard.store.runs import NewRun
from measurements.speed import inputs, web
from measurements.speed.processes import Cost, Store, peak_megabytes, wait_until_idle
from measurements.speed.workload import Timing, Workload

_RUNS, _VISITORS = 50, 20


def fill(store: Store, runs: int) -> None:
    """Grade one run that is always right and one that is always wrong, and mix their rows into synthetic runs."""
    folder, benchmark = store.home.parent, inputs.benchmark()
    store.gsmboard("benchmark", "add", inputs.write_jsonl(folder / "benchmark.jsonl", benchmark), "--name", "gsm-plus")
    catalog, golds, templates = Catalog(store.home), inputs.golds(benchmark), []
    for right in (False, True):
        rows = ({"question": question, "response": f"#### {gold if right else -1}"} for question, gold in golds.items())
        (prepared,) = prepare([inputs.write_jsonl(folder / "run.jsonl", rows)], catalog, Options())
        templates.append(prepared.run)
    evidence = pa.concat_tables(disk.read_table(bytes(run.evidence)) for run in templates).combine_chunks()
    scores = pa.concat_tables(disk.read_table(run.scores) for run in templates).combine_chunks()
    random, count = np.random.default_rng(0), len(golds)
    difficulty = np.repeat(random.normal(0, 1.5, inputs.SEEDS), 9)
    for number in range(runs):
        right = random.logistic(size=count) + random.normal(1) > difficulty
        run_id = f"{random.integers(2**63):016x}"
        tables = (
            evidence.take(np.arange(count) + count * right),
            scores.take(np.arange(2 * count) + 2 * count * np.tile(right, 2)),  # It has a row for each grader.
        )
        own_evidence, own_scores = (table.set_column(0, "run_id", pa.repeat(run_id, len(table))) for table in tables)
        record = replace(templates[0].record, run_id=run_id, model=f"synthetic-{number}")
        run = NewRun(record, disk.parquet_bytes(own_evidence, {}, disk.ROW_GROUP), disk.parquet_bytes(own_scores))
        with catalog.store.writing():
            catalog.store.add([run])


def search_seconds(page: Page, text: str) -> float:
    """From pressing Enter in the search box until the new table is drawn."""
    page.wait_for_timeout(500)
    page.get_by_role("searchbox").fill(text)
    start = time.perf_counter()
    page.keyboard.press("Enter")
    page.wait_for_url(f"**search={text}")
    page.wait_for_selector(web.DRAWN, state="attached")
    return time.perf_counter() - start


def board(workload: Workload) -> Iterator[Timing]:
    with tempfile.TemporaryDirectory(dir=workload.folder) as temporary, web.browser_page() as page:
        store = workload.store._replace(home=Path(temporary, "home"))
        fill(store, _RUNS * workload.samples)
        yield "50 new runs' first leaderboard", "command", store.gsmboard("table")
        yield "The leaderboard of 50 runs", "command", min(store.gsmboard("table") for _ in range(3))
        with store.served() as (url, server):
            views = [f"{url}/api/v1/leaderboard?{query}" for query in ("", "by=perturbation")]
            with ThreadPoolExecutor(_VISITORS) as pool:
                together = list(pool.map(lambda view: json.load(urlopen(view)), views * (_VISITORS // 2)))
            alone = [json.load(urlopen(view)) for view in views]
            assert together == alone * (_VISITORS // 2), "Visitors at once got other numbers than one alone."
            wait_until_idle(server)
            seconds = statistics.median(web.load_seconds(page, url) for _ in range(5))
            yield "The leaderboard of 50 runs, after 20 visitors at once", "page", Cost(seconds, peak_megabytes(server))
            searches = (search_seconds(page, text) for text in ("synthetic", "synthetic-1", "e", "synthetic-2", "c-"))
            yield "A search among 50 runs", "page", Cost(statistics.median(searches))
        if workload.samples == 1:
            command = ["site", "--out", Path(temporary, "site")]
            yield "A site of 50 runs", "command", store.gsmboard(*command)
            store.gsmboard("ingest", workload.new_run)
            yield "That site again, with one more run", "command", store.gsmboard(*command)
