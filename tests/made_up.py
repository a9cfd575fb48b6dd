"""Made-up benchmarks and runs, whose verdicts are known because they are chosen."""

import json
from dataclasses import dataclass

from gsmboard.benchmarks.layouts import read_benchmark
from gsmboard.formats.in_memory import sources_of
from gsmboard.formats.perturbation_names import PERTURBATIONS
from gsmboard.pipeline.commit import commit
from gsmboard.pipeline.read import Options
from gsmboard.pipeline.shipped import open_catalog
from gsmboard.pipeline.stages import Pipeline

KINDS = ("seed", *PERTURBATIONS)


@dataclass(frozen=True)
class Question:
    seed: int
    kind: str

    @property
    def text(self):
        extra = "" if self.kind == "seed" else f" Label {KINDS.index(self.kind)} is on the lid."
        return f"Crate {self.seed} holds {self.seed + 10} pears and gets 2 more.{extra} How many pears are in it?"

    @property
    def gold(self):
        return "None" if self.kind == "critical_thinking" else str(self.seed + 12)

    def response(self, right):
        if not right:
            return "Adding them up.\n#### 1"
        return "The answer cannot be determined." if self.gold == "None" else f"Adding them up.\n#### {self.gold}"

    def row(self, right=True, *, own_gold=False, **fields):
        row = {"question": self.text, "response": self.response(right)}
        if own_gold:
            row |= {"gold": self.gold, "perturbation": self.kind}
            if self.kind != "seed":
                row["seed_question"] = Question(self.seed, "seed").text
        return row | fields


def questions(seeds, kinds=KINDS):
    return [Question(seed, kind) for seed in (range(seeds) if isinstance(seeds, int) else seeds) for kind in kinds]


def write_jsonl(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def write_benchmark(path, seeds):
    rows = (
        {
            "question": question.text,
            "solution": f"The crate ends with that many pears.\n#### {question.gold}",
            "answer": question.gold,
            "perturbation_type": question.kind.replace("_", " "),
            "seed_question": Question(question.seed, "seed").text,
            "seed_answer": Question(question.seed, "seed").gold,
        }
        for question in questions(seeds, PERTURBATIONS)
    )
    return write_jsonl(path, rows)


def add_benchmark(home, seeds=6, name="crates"):
    benchmark, _ = read_benchmark(write_benchmark(home.parent / f"{name}-benchmark.jsonl", seeds), name)
    open_catalog(home).benchmarks.add(benchmark)
    return benchmark


def add_runs(paths, *, home=None, into=None, dry_run=False, **options):
    """Like `gsmboard.ingest`, but its reports have no figures, which take most of a small file's time."""
    catalog = open_catalog(home)
    run_to_complete = catalog.find(into) if into else None
    runs = Pipeline(catalog, Options(**options), run_to_complete, share_seeds=True).prepare(sources_of(paths))
    if not dry_run:
        commit(runs, catalog.store)
    return [run.report for run in runs]


def write_run(path, seeds=6, right=lambda question: True, kinds=KINDS, **fields):
    return write_jsonl(path, (question.row(right(question), **fields) for question in questions(seeds, kinds)))


def mostly(share):
    """A fixed pattern of verdicts with about this share right, in which a larger share only adds right answers."""
    return lambda question: (question.seed * 37 + KINDS.index(question.kind) * 11 + 5) % 100 < 100 * share
