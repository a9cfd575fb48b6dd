"""Unknown verdicts in words: how many there are, their cause, and the remedy that clears them."""

from gsmboard.errors import Message, Remedy
from gsmboard.formats.failures import OF_REQUESTS
from gsmboard.formatting import percent
from gsmboard.grading.verdict import SANDBOX_LACKS, TIMED_OUT
from gsmboard.terms import Row
from gsmboard.wording import one_line

_MOST_CAUSES = 3


def explained(row: Row, with_share: bool = True) -> str | None:
    """None if all verdicts are known. Tables and pages show this text too, so it names no flag.

    A row of one perturbation has its own share and not the run's, which is the reason for `with_share`.
    """
    if not row.get("unknown"):
        return None
    causes = row["unknown_causes"].splitlines()
    named = one_line("; ".join(causes[:_MOST_CAUSES]))
    share = share_of(row) if with_share else "Some"
    sentences = [f"{share} of its verdicts are unknown ({named}), so its figures are ranges."]
    if any(cause in OF_REQUESTS for cause in causes):
        sentences.append("Ask those questions again, and complete the run with the answers.")
    if any(cause.startswith(SANDBOX_LACKS) for cause in causes):
        sentences.append("Ask for programs that do without what the sandbox lacks, and complete the run with them.")
    if TIMED_OUT in causes:
        sentences.append("When the machine is idle, run `gsmboard regrade`.")
    return " ".join(sentences)


def warning(row: Row) -> str | None:
    """The explanation for whoever submitted the run, with how to complete it."""
    explanation = explained(row)
    if explanation is None or row["unknown_causes"] == TIMED_OUT:
        return explanation
    remedies = [Remedy.COMPLETE_THE_RUN.given(run=row["run_id"])]
    if row["benchmark"]:
        remedies.append(Remedy.LIST_THE_MISSING.given(benchmark=row["benchmark"], run=row["run_id"]))
    return Message(explanation, *remedies)


def share_of(row: Row) -> str:
    """One in ten thousand must not read as 0.0%."""
    return percent(row["unknown"], 1) if row["unknown"] >= 0.001 else "Under 0.1%"
