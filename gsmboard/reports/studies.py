"""What the pages say about the studies behind their published rows."""

from collections.abc import Collection

import pandas as pd

from gsmboard.board import Board
from gsmboard.board.selection import shown_under, stands_under
from gsmboard.board.table import main_figure
from gsmboard.formatting import points
from gsmboard.reports import layout, tables
from gsmboard.scope import GRADERS, Scope
from gsmboard.store.published import FLAGGED_GRADER_GAP, Study
from gsmboard.terms import Row, in_a_sentence
from gsmboard.wording import counted, date_text, listed

WIDEST = "Published rows have no items, so no rank range. Their intervals are the widest that their counts allow."


def behind(board: Board, run_ids: Collection[str]) -> list[Study]:
    """The studies of these rows, the newest first."""
    wanted = set(run_ids)
    found = [study for study in board.studies() if any(row["run_id"] in wanted for row in study.rows)]
    return sorted(found, key=lambda study: study.date or "", reverse=True)


def notes(studies: list[Study], track: str) -> list[str]:
    """Where the figures of one track come from, and what is wrong with them."""
    found = []
    for study in studies:
        if any(row["track"] == track for row in study.rows):
            found.append(f"Source: {study.source}.")
            for note in study.notes:
                if note.get("track", "models") == track:
                    mark = "† " if note.get("models") else ""
                    found.append(f"{mark}{note['text']}")
    return found


def caption(board: Board, rows: pd.DataFrame) -> str:
    """Which studies the leaderboard's published rows are from, and what may be read into them."""
    sentences = []
    for study in behind(board, rows["run_id"].tolist()):
        own = rows[rows["study"] == study.name]
        graders = listed([grader_words(grader) for grader in own["grader"].unique()])
        verb = "is" if len(own) == 1 else "are"
        sentences.append(
            f"{counted(len(own), 'row')} {verb} from {_dated(study)}, on {study.benchmark} under {graders}."
        )
        extras = {each["perturbation"] for row in study.rows for each in row["accuracies"] if not each["in_benchmark"]}
        if extras:
            sentences.append(f"Their overall figures leave out {listed(sorted(map(in_a_sentence, extras)))}.")
    sentences.append(WIDEST)
    if rows["flaws"].notna().any():
        sentences.append("Those marked † have a known flaw.")
    return " ".join(sentences)


def grader_words(grader: str) -> str:
    return "the paper's grader" if grader == "paper" else f"the grader “{grader}”"


def _dated(study: Study) -> str:
    return f"“{study.title}” ({date_text(study.date) if study.date else 'date not stated'})"


def newest(board: Board, scope: Scope) -> tuple[str, str] | None:
    """A line on the newest study, and the benchmark that shows it. None where that is this view's."""
    dated = [study for study in board.studies() if study.date]
    study = max(dated, key=lambda study: study.date or "", default=None)
    if study is None or stands_under(study.benchmark, scope):
        return None
    models = sum(row["track"] == "models" and not row["reference"] for row in study.rows)
    return f"Newest study: {_dated(study)}, with {counted(models, 'model')}", shown_under(study.benchmark)


def grader_choice(board: Board, scope: Scope) -> dict[str, str]:
    """The study's own words for each of our graders, if a study of this benchmark has two. Otherwise it is empty."""
    if scope.benchmark is not None:
        for study in board.studies():
            if study.graders and stands_under(study.benchmark, scope):
                return {grader: words[:1].upper() + words[1:] for grader, words in study.graders.items()}
    return {}


def leaderboard_figures(rows: pd.DataFrame, parts: pd.DataFrame) -> tuple[str, str | None, str]:
    """The leaderboard's main figure, the one beside it, and the one under each perturbation."""
    main = main_figure(rows)
    # Where a study lacks the accuracy on a perturbation's seeds, only accuracies can fill every column.
    if (parts["variant_accuracy"].notna() & parts["seed_accuracy"].isna()).any():
        return main, "seed_accuracy", "accuracy"
    return main, None if main == "accuracy" else "pdr", "pdr" if parts["pdr"].notna().any() else "accuracy"


def usual_origin(rows: pd.DataFrame) -> Row:
    """The most common date, study, instance sets and grader, where they matter. A row's own are marked if they differ.

    What only some rows have is never usual, since the others could not be marked as lacking it.
    """
    if rows.empty:
        return {}
    labels = ["date", "instance_sets"]
    if rows["study"].nunique() > 1:
        labels.insert(0, "study")
    if not rows["grader"].isin(GRADERS).all():
        labels.append("grader")
    usual = layout.usual(tables.records(rows[labels]), labels)
    return usual | {name: None for name in ("study", "instance_sets") if name in usual and rows[name].isna().any()}


def grader_flag(row: Row) -> str | None:
    if (row["grader_gap"] or 0) > FLAGGED_GRADER_GAP:
        return f"graders differ by {points(row['grader_gap'])}"
    return None
