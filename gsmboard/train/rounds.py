"""A round of expert iteration as a run on the board."""

from dataclasses import replace
from pathlib import Path

from gsmboard.benchmarks.items import Benchmark
from gsmboard.formatting import cell
from gsmboard.ingestion import ingest
from gsmboard.runner.journal import Journal
from gsmboard.runner.prompts import Prompt
from gsmboard.train.folders import ModelFolder
from gsmboard.train.job import progress, tell
from gsmboard.train.local import answer_all, plan_locally
from gsmboard.train.settings import Sampling


def add_round(
    out: Path, name: str, benchmark: Benchmark, prompt: Prompt, sampling: Sampling, policy: ModelFolder, number: int
) -> None:
    """The policy's greedy answers, with the round as the run's step."""
    greedy = {"seeds": None, "samples": 1, "temperature": 0, "max_tokens": sampling.max_tokens}
    model, plan = plan_locally(
        policy.source, model=name, prompt=prompt.source, settings={}, benchmark=benchmark, **greedy
    )
    plan = replace(plan, step=number)
    path = out / f"round-{number}-{benchmark.name}.jsonl"
    with Journal.appending(path, plan) as journal, progress("Asking", len(plan.items), "response", len(journal)) as bar:
        answer_all(plan, model, sampling.sampling_batch_size, journal, bar.update)
    for report in ingest(path, benchmark=benchmark.name):
        tell(f"Round {number} is run {report.run_id}: accuracy {cell(report.metrics, 'accuracy')} on {benchmark.name}.")
