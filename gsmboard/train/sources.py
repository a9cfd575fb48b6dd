"""Where a reward model's samples come from: a policy, an earlier training, or a run on the board."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from gsmboard import disk
from gsmboard.benchmarks.items import Item
from gsmboard.benchmarks.matching import question_key
from gsmboard.board import Board
from gsmboard.errors import GsmboardError, InputError
from gsmboard.runner.prompts import PLAIN, Prompt, load_prompt
from gsmboard.store.annotations import FROM_FILE
from gsmboard.store.catalog import Catalog
from gsmboard.train import sft
from gsmboard.train.folders import RECORD, ModelFolder, json_object
from gsmboard.train.job import Job, is_first
from gsmboard.train.policy import Policy
from gsmboard.train.problems import fingerprint, permitted, read_problems, with_golds
from gsmboard.train.samples import Draw, Drawn, distinct
from gsmboard.train.settings import Data, Sampling

SAMPLES = "samples.jsonl"  # Kept in a reward model's folder, so that another model can be trained on the same samples.


@dataclass(frozen=True)
class SampleSource:
    items: Sequence[Item]
    policy: ModelFolder | None
    prompt: Prompt  # How the policy is asked.
    draws: Sequence[list[Draw]] | None = None  # Each item's samples, or None if the policy has yet to draw them.

    @classmethod
    def of(
        cls,
        start: ModelFolder,
        data: Data,
        samples_from: str | None,
        policy: str | None,
        prompt: str | None,
        catalog: Catalog,
    ) -> "SampleSource":
        """By default, an ORM gives its own samples and policy, and a language model is its own policy."""
        if data.data and samples_from:
            raise GsmboardError("Give --data to draw new samples, or --samples-from for old ones, and not both.")
        if not data.data and not samples_from and (start.path / SAMPLES).exists():
            samples_from = str(start.path)
        earlier = Path(samples_from) if samples_from and Path(samples_from).is_dir() else start.path
        settings = json_object(earlier / RECORD).get("settings", {})
        if policy is None and settings.get("command") in ("orm", "prm"):
            policy, prompt = settings.get("policy"), prompt or settings.get("prompt")
            if policy and Path(policy).is_absolute() and not Path(policy).exists():
                policy = None  # The policy has moved. Only new samples and rollouts need it, and they ask for --policy.
        folder = None
        if policy:
            folder = ModelFolder.find(policy)
        elif Policy.recognises(start):
            folder = start
        asked = load_prompt(prompt or (Policy(folder).default_prompt if folder else PLAIN))
        if not samples_from:
            if folder is None:
                raise GsmboardError("Samples need a model to write them. Give --policy.")
            return cls(with_golds(read_problems(data, catalog.benchmarks)), folder, asked)
        is_folder = Path(samples_from).is_dir()
        drawn = dict(samples_in(Path(samples_from)) if is_folder else _from_run(samples_from, catalog))
        items = permitted(list(drawn), data, catalog.benchmarks)
        return cls(items, folder, asked, [drawn[item] for item in items])

    @property
    def has_step_labels(self) -> bool:
        return any(draw.first_error_step is not None for draws in self.draws or () for draw in draws)

    def about(self) -> dict[str, Any]:
        policy = self.policy.about("policy") if self.policy else {}
        given = self.draws and hashlib.sha256(json.dumps(self.draws).encode()).hexdigest()[:16]
        return policy | sft.about(self.prompt) | {"data_hash": fingerprint(self.items), "given_samples_hash": given}

    def drawn(self, job: Job, sampling: Sampling) -> list[Drawn]:
        groups = list(zip(self.items, self.draws or self.sampled(job, sampling), strict=True))
        if is_first():
            rows = (f"{json.dumps({'item': item._asdict(), 'samples': draws})}\n".encode() for item, draws in groups)
            disk.write_atomically(job.folder / SAMPLES, lambda file: file.writelines(rows))
        return groups

    def sampled(self, job: Job, sampling: Sampling) -> list[list[Draw]]:
        assert self.policy
        policy, questions = Policy(self.policy), [item.question for item in self.items]
        size = sampling.questions_in_a_chunk
        found = job.in_chunks("sampling", questions, size, lambda some: policy.draw(some, self.prompt, sampling))
        return [[Draw(*draw) for draw in draws] for draws in found]


def samples_in(folder: Path) -> list[Drawn]:
    remedy = "Give a run, or a folder that `gsmboard train orm` wrote."
    path = folder / SAMPLES
    if not path.exists():
        raise GsmboardError(f"{folder} has no {SAMPLES}. {remedy}")
    groups: list[Drawn] = []
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            try:
                row = json.loads(line)
                groups.append((Item(**row["item"]), [Draw(*draw) for draw in row["samples"]]))
            except (ValueError, KeyError, TypeError) as error:
                raise InputError(str(path), "this is not a question with its samples", remedy, number) from error
    return groups


def _from_run(name: str, catalog: Catalog) -> list[Drawn]:
    board = Board(catalog)
    run = board.find(name)
    benchmark = run.benchmark_in(catalog.benchmarks)
    rows = board.responses(run.id).dropna(subset="response")
    if rows.empty:
        raise GsmboardError(f"{run.name} has verdicts and no responses. Give a run that has those.")
    groups: dict[Item, Counter[Draw]] = defaultdict(Counter)
    for row in rows.astype(object).where(pd.notna, None).itertuples():
        if benchmark:
            item = benchmark.by_id[row.item]
        else:
            item = Item(row.item, question_key(row.question), row.question, row.gold, row.perturbation, row.seed)
        step = int(row.first_error_step) if row.label_kind == FROM_FILE else None
        groups[item][Draw(row.response, row.finish_reason, step)] += 1
    return [(item, distinct(draws)) for item, draws in groups.items()]
