"""Finding the run that a user means: by its name, or by the id of an earlier or later state."""

from collections.abc import Iterable, Mapping, Sequence

from gsmboard.errors import GsmboardError, Message, Remedy
from gsmboard.store import examples
from gsmboard.store.published import Study
from gsmboard.store.run import Run
from gsmboard.terms import NOT_STATED
from gsmboard.wording import composed

_SHORTEST_ID_PREFIX = 6
_MOST_CHOICES = 10


class UnknownRunError(GsmboardError):
    """No run has that id or name."""


def short_name(model: str, step: int | None, replicate: str | None = None) -> str:
    """A name as in MODEL@STEP:REPLICATE, without the parts that are not given."""
    name = model if step is None else f"{model}@{step}"
    return name if replicate is None else f"{name}:{replicate}"


def by_name(wanted: str, runs: Sequence[Run]) -> Run | None:
    """The run with this name, or with an id that starts so. It is an error if several runs fit."""
    found = all_named(wanted, runs)
    if len(found) > 1:
        raise _several_runs_error(composed(wanted), found)
    return found[0] if found else None


def all_named(wanted: str, runs: Sequence[Run]) -> list[Run]:
    """The runs that this name fits best. A model's own name goes first, since it may hold @ or a colon."""
    wanted = composed(wanted)
    for spelled in (str, str.casefold):
        for names_of in (_names, _checkpoint_names):
            if found := [run for run in runs if spelled(wanted) in map(spelled, names_of(run))]:
                return found
    ids = ids_that_start(wanted, (run.id for run in runs))
    return [run for run in runs if run.id in ids]


def ids_that_start(wanted: str, ids: Iterable[str]) -> list[str]:
    return [each for each in ids if each.startswith(wanted)] if len(wanted) >= _SHORTEST_ID_PREFIX else []


def _names(run: Run) -> list[str]:
    return [composed(name) for name in (run.name, run.record.model, run.record.label or run.name)]


def _checkpoint_names(run: Run) -> list[str]:
    step, replicate = run.record.step, run.record.replicate
    endings = ((step, None), (None, replicate), (step, replicate))
    return [composed(short_name(name, *ending)) for name in _names(run) for ending in endings]


def _several_runs_error(wanted: str, runs: list[Run]) -> GsmboardError:
    """Runs that a step and a replicate tell apart are offered under those names too."""
    runs = sorted(runs, key=lambda run: (-(run.record.step or 0), run.record.replicate or ""))
    names = [short_name(run.name, run.record.step, run.record.replicate) for run in runs]
    choices = []
    for run, name in list(zip(runs, names, strict=True))[:_MOST_CHOICES]:
        labels = {"step": run.record.step, "replicate": run.record.replicate}
        training = "".join(f"{label} {value}, " for label, value in labels.items() if value is not None)
        or_name = f" or {name}" if training and all_named(name, runs) == [run] else ""
        choices.append(
            f"{run.id}{or_name} ({training}prompt {run.record.prompt or NOT_STATED}, {run.record.benchmark})"
        )
    if len(runs) > _MOST_CHOICES:
        choices.append(f"and {len(runs) - _MOST_CHOICES} more")
    return GsmboardError(f"{wanted!r} names {len(runs)} runs. Give one of their ids: {', '.join(choices)}.")


def unknown_run_error(wanted: str, studies: Sequence[Study]) -> UnknownRunError:
    wanted = composed(wanted)
    for study in studies:
        for row in study.rows:
            if wanted.casefold() in (composed(row["model"]).casefold(), row["run_id"]):
                return UnknownRunError(
                    f"{row['model']} is a published row: the paper gives figures, not items. Ingest its responses."
                )
    if advice := examples.how_to_add(wanted):
        return UnknownRunError(advice)
    return UnknownRunError(Message(f"There is no run named {wanted!r}.", Remedy.LIST_THE_RUNS.given()))


def successor(run_id: str, every_run: Mapping[str, Run]) -> Run | None:
    """The last run that supersedes this id, or else the run itself. Prefer a run that has not been removed."""
    candidates = [run for run in every_run.values() if run_id in run.record.supersedes]
    if run_id in every_run:
        candidates.append(every_run[run_id])
    return max(candidates, key=lambda run: (not run.record.removed, len(run.record.supersedes)), default=None)


def earlier_state(run: Run, every_run: Mapping[str, Run]) -> Run | None:
    """The run as it was before it was last completed."""
    earlier = [every_run[run_id] for run_id in run.record.supersedes if run_id in every_run]
    return max(earlier, key=lambda each: len(each.record.supersedes), default=None)
