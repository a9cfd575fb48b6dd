"""From seeds to checked candidates. Every reply is kept in a journal of the runner's, so nothing is asked twice."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from gsmboard.benchmarks.items import Benchmark, Item
from gsmboard.benchmarks.matching import question_key
from gsmboard.errors import GsmboardError
from gsmboard.grading import canonical_gold
from gsmboard.perturb.candidates import BlindSolution, Candidate, checked
from gsmboard.perturb.problems import MalformedError, Problem, problem_in
from gsmboard.perturb.prompts import EXAMPLE_SEEDS, EXAMPLES, prompt_for
from gsmboard.runner.journal import Journal
from gsmboard.runner.plan import Plan
from gsmboard.terms import title

# A request's id is a hash of its text, so a journal stays good when seeds are added or changed.
REQUESTS = Benchmark("variants", "by content", "", ())


class Task(NamedTuple):
    plan: Plan
    path: Path

    def missing(self) -> list[Item]:
        """An item for each response that is still to be asked."""
        journal = Journal(self.path, self.plan)
        return [item for item in self.plan.items for _ in journal.missing(item)]


def seeds_of(benchmark: Benchmark) -> tuple[list[Problem], int]:
    """The benchmark's seeds that have a number as their gold, and how many do not. Unpaired items count as seeds."""
    given = [item for item in benchmark.items if not item.is_variant]
    usable = [
        Problem.of(item.question, item.solution or "", item.gold or "")
        for item in given
        if item.type_of_answer == "number" and canonical_gold(item.gold or "") not in (None, "None")
    ]
    if not usable:
        raise GsmboardError(f"No problem in {benchmark.origin} has a number as its answer. Give seeds that do.")
    return usable, len(given) - len(usable)


def writing(plan: Plan, seeds: Sequence[Problem], perturbations: Iterable[str], folder: Path) -> list[Task]:
    items = tuple(_request(seed.text) for seed in seeds)
    return [
        Task(replace(plan, prompt=prompt_for(name), items=items), folder / f"written-{name}.jsonl")
        for name in perturbations
    ]


def written(tasks: Sequence[Task], seeds: Sequence[Problem]) -> list[Candidate]:
    """A candidate for each reply so far, seed by seed."""
    replies = [(task.plan, Journal(task.path, task.plan).responses()) for task in tasks]
    examples = (*EXAMPLE_SEEDS, *(example for variants in EXAMPLES.values() for example in variants))
    seen = {question_key(each.question): "It is an example from the prompt." for each in examples}
    seen |= {question_key(seed.question): "It is another seed." for seed in seeds}
    found = []
    for seed in seeds:
        for plan, responses in replies:
            choices = responses.get(_request(seed.text).id)
            if not choices:
                continue
            reply = _without_surrogates(choices[0].text)
            candidate = Candidate(plan.prompt.name, seed, plan.model, reply, None)
            try:
                variant = problem_in(reply, seed, choices[0].finish_reason)
            except MalformedError as error:
                found.append(replace(candidate, fault=str(error)))
                continue
            key = question_key(variant.question)
            repeats = "" if _is_unchanged(seed, variant) else seen.get(key, "")
            seen.setdefault(key, f"It is the same problem as an earlier {title(plan.prompt.name).lower()}.")
            found.append(replace(candidate, variant=variant, repeats=repeats))
    return found


def solving(plan: Plan, candidates: Iterable[Candidate], folder: Path) -> Task:
    """The solver sees only a variant's question. Rules can be wrong, so flagged variants are solved too."""
    items = tuple(dict.fromkeys(filter(None, map(_to_solve, candidates))))
    name = re.sub(r"[^\w.]+", "-", plan.model)
    return Task(replace(plan, items=items), folder / f"solved-{plan.samples}-times-by-{name}.jsonl")


def with_checks(candidates: Sequence[Candidate], task: Task) -> Iterator[Candidate]:
    responses = Journal(task.path, task.plan).responses()
    for candidate in candidates:
        request = _to_solve(candidate)
        choices = responses.get(request.id) if request else None
        if choices:
            solutions = tuple(
                BlindSolution(_without_surrogates(text), finish_reason) for text, finish_reason in choices
            )
            candidate = replace(
                candidate, solved_by=task.plan.model, solutions_asked=task.plan.samples, solutions=solutions
            )
        yield replace(candidate, checks=checked(candidate, candidate.variant))


def _to_solve(candidate: Candidate) -> Item | None:
    if candidate.variant and not _is_unchanged(candidate.seed, candidate.variant):
        return _request(candidate.variant.question)
    return None


def _is_unchanged(seed: Problem, variant: Problem) -> bool:
    return variant.question.split() == seed.question.split()


def _without_surrogates(text: str | None) -> str:
    """A reply can hold half of a surrogate pair, which cannot be written as UTF-8."""
    return (text or "").encode(errors="replace").decode()


def _request(text: str) -> Item:
    return Item(hashlib.sha256(text.encode()).hexdigest()[:16], "", text, None)
