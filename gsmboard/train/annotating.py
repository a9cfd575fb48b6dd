"""`gsmboard score`: a reward model's scores, or exact step labels, for a run's responses. Labels need no PyTorch."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas as pd

from gsmboard.board import Board
from gsmboard.errors import GsmboardError
from gsmboard.progress import Progress
from gsmboard.runner.prompts import BUILT_IN, PLAIN, load_prompt
from gsmboard.store.annotations import EXACT, KEY, LOG_PROBABILITY, PRM, NewAnnotation, checked_name
from gsmboard.store.catalog import Run
from gsmboard.train.samples import Sample, exactly_labelled
from gsmboard.wording import counted

if TYPE_CHECKING:
    from gsmboard.train.scorer import Scorer


def distinct_responses(board: Board, run: Run) -> pd.DataFrame:
    rows = board.responses(run.id).dropna(subset="response").drop_duplicates(KEY)
    if rows.empty:
        raise GsmboardError(f"{run.name} has verdicts and no responses, so there is nothing to score.")
    return rows


def scorers(
    run: Run, models: Sequence[str], name: str | None, prompt: str | None, batch_size: int
) -> list[tuple["Scorer", str]]:
    """A scorer for each model, with its annotation's name. No weights are loaded yet."""
    if not models:  # Exact labels alone must work without PyTorch.
        return []
    from gsmboard.train.folders import ModelFolder
    from gsmboard.train.scorer import Scorer

    if not prompt and run.record.prompt in (*BUILT_IN, PLAIN):
        prompt = run.record.prompt
    found = []
    for model in models:
        scorer = Scorer(ModelFolder.find(model), batch_size, load_prompt(prompt or PLAIN))
        default_name = scorer.folder.name
        if scorer.kind == LOG_PROBABILITY:
            if not prompt:
                raise GsmboardError(f"It is not known how {run.name} was asked. Give --prompt its template, or plain.")
            default_name += "-log-probability"
        found.append((scorer, checked_name(name or default_name, scorer.kind)))
    names = {annotation_name for _, annotation_name in found}
    if len(names) < len(found):
        raise GsmboardError("Two of these reward models have one name. Score with each in turn, and give --name.")
    return found


def rewards(rows: pd.DataFrame, scorer: "Scorer", name: str, progress: Progress) -> NewAnnotation:
    # A response that was cut off has no end token, so none counts in its probability.
    lacks_end = (rows["finish_reason"] == "length") & (rows["response"] != "") & (scorer.kind == LOG_PROBABILITY)
    scores = scorer.scores(list(rows["question"]), list(rows["response"]), list(~lacks_end), progress)
    if too_long := scores.count(None):
        raise GsmboardError(
            f"{counted(too_long, 'response')} would not fit the context of {scorer.folder.source}, and no rule can "
            "choose among samples that lack a reward. None of its scores was stored. Use a longer context."
        )
    about = {"model": scorer.folder.public_name, "revision": scorer.folder.revision}
    if labels := scorer.folder.record.get("settings", {}).get("labels"):
        about["labels"] = labels
    values = scores if scorer.kind == PRM else [score[0] for score in scores if score]  # No score is None by now.
    return NewAnnotation(name, scorer.kind, about, list(rows[KEY]), values)


def exact_labels(rows: pd.DataFrame) -> NewAnnotation:
    keys, steps = [], []
    for question, group in rows.groupby("question", sort=False):
        samples = [
            Sample(text, score == 1, None) for text, score in zip(group["response"], group["score"], strict=True)
        ]
        keys += list(group[KEY])
        steps += [sample.first_error_step for sample in exactly_labelled(str(question), samples)]
    if all(step is None for step in steps):
        raise GsmboardError(
            "No response could be labelled. Exact labels need questions from `gsmboard generate stories`, and "
            "solutions with one calculation a line."
        )
    return NewAnnotation(EXACT, EXACT, {}, keys, steps)
