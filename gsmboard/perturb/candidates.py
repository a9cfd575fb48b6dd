"""A variant as a model wrote it, and the checks on it or on a reviewer's edit of it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gsmboard import benchmark_checks
from gsmboard.benchmark_checks.results import PASSED, SKIPPED, Result
from gsmboard.benchmark_checks.solutions import ENDS_ON_GOLD
from gsmboard.benchmarks.matching import question_key
from gsmboard.benchmarks.perturbations import named
from gsmboard.grading import Verdict, grade
from gsmboard.perturb.problems import Problem

WELL_FORMED, SOLVED = "well_formed", "blind_solutions"


@dataclass(frozen=True)
class BlindSolution:
    """Written from the variant's question alone."""

    text: str
    finish_reason: str | None = None

    def against(self, gold: str) -> Verdict:
        return grade(self.text, gold, finish_reason=self.finish_reason)


@dataclass(frozen=True)
class Candidate:
    perturbation: str
    seed: Problem
    written_by: str
    reply: str
    variant: Problem | None  # None where the reply is malformed.
    fault: str = ""  # Why the reply is malformed.
    repeats: str = ""  # Which other problem has the same question, as a sentence.
    solved_by: str | None = None
    solutions_asked: int = 0
    solutions: tuple[BlindSolution, ...] = ()
    checks: tuple[Result, ...] = ()

    @property
    def id(self) -> str:
        return _digest(self.perturbation, self.seed.question, self.seed.answer, self.reply)

    def was_solved_as(self, variant: Problem | None) -> bool:
        return bool(self.solutions and variant and self.variant and variant.question == self.variant.question)


class Version(NamedTuple):
    """A candidate with its present text, which a reviewer may have changed."""

    candidate: Candidate
    variant: Problem | None

    @property
    def id(self) -> str:
        return _digest(self.candidate.id, self.variant.text if self.variant else "")

    @property
    def is_edited(self) -> bool:
        return self.variant != self.candidate.variant

    @property
    def checks(self) -> Sequence[Result]:
        return checked(self.candidate, self.variant) if self.is_edited else self.candidate.checks

    @property
    def passes(self) -> bool:
        """Whether no check failed, and blind solutions were there to confirm the gold."""
        return not any(each.failed or (each.check == SOLVED and each.outcome == SKIPPED) for each in self.checks)


def checked(candidate: Candidate, variant: Problem | None) -> tuple[Result, ...]:
    if variant is None:
        return (Result.of(WELL_FORMED, candidate.fault),)
    kind = candidate.perturbation
    is_as_written = candidate.variant and question_key(candidate.variant.question) == question_key(variant.question)
    results = benchmark_checks.check_variant(candidate.seed.as_item(), variant.as_item(kind), named(kind).unanswerable)
    if contradiction := _contradiction(candidate, variant):
        results = [*(each for each in results if each.check != ENDS_ON_GOLD), Result.of(ENDS_ON_GOLD, contradiction)]
    return (
        Result.of(WELL_FORMED, None),
        Result.of("is_new", candidate.repeats if is_as_written else None),
        *results,
        _solved(candidate, variant),
    )


def answer_of(verdict: Verdict) -> str:
    return verdict.answer or ("cannot be determined" if verdict.outcome == "abstained" else "no answer")


def _contradiction(candidate: Candidate, variant: Problem) -> str | None:
    """How an edited gold or solution disagrees with the other.

    An edit rewrites the solution's last line to the gold, so the rest is graded as if it were a response.
    """
    as_written = candidate.variant
    if not variant.work or (as_written and as_written.solution == variant.solution):
        return None
    verdict = grade(variant.work, variant.answer)
    if verdict.correct:
        return None
    if verdict.outcome != "no_answer":
        return f"The solution's answer reads as “{answer_of(verdict)}”, and the gold is {variant.answer}."
    if as_written and as_written.work == variant.work:
        return f"The solution was written for the gold {as_written.answer}, and the gold is {variant.answer}."
    return None


def _solved(candidate: Candidate, variant: Problem) -> Result:
    if not candidate.was_solved_as(variant):
        if candidate.solutions and variant != candidate.variant:
            return Result(SOLVED, SKIPPED, "The problem was edited after it was solved.")
        return Result(SOLVED, SKIPPED, "It was not solved.")
    verdicts = [solution.against(variant.answer) for solution in candidate.solutions]
    agreeing = f"{sum(verdict.correct for verdict in verdicts)} of {len(verdicts)} agree with the gold"
    if others := [answer_of(verdict) for verdict in verdicts if not verdict.correct]:
        return Result.of(SOLVED, f"{agreeing}. Other answers: {'; '.join(dict.fromkeys(others))}.")
    if len(verdicts) < candidate.solutions_asked:
        return Result(SOLVED, SKIPPED, f"{agreeing}, and {candidate.solutions_asked} were asked for.")
    return Result(SOLVED, PASSED, f"{agreeing}.")


def _digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode(errors="replace")).hexdigest()[:16]
