"""Where a run came from, and the commands that reproduce its row."""

from shlex import join

from gsmboard.benchmarks.registry import BUILT_IN, GSM_PLUS_VERSIONS
from gsmboard.board import Board
from gsmboard.formatting import percent
from gsmboard.grading import GRADER_VERSION
from gsmboard.reports import studies
from gsmboard.scope import ANY_GSM_PLUS, Scope
from gsmboard.store.annotations import EXACT, Annotation
from gsmboard.store.published import figures_of
from gsmboard.store.run import Run
from gsmboard.store.runs import PUBLISHED
from gsmboard.terms import NOT_STATED, Row, prompt_name
from gsmboard.wording import counted, date_text, listed


def of_row(row: Row, board: Board, scope: Scope) -> list[tuple[str, str]]:
    """What a row of the table rests on: a run's facts, or a paper's."""
    if row["source"] == PUBLISHED:
        found = _published_facts(row, board)
    else:
        found = facts(board.find(row["run_id"], scope), board)
        if row["coverage"] is not None:
            found.append(("Coverage", f"{percent(row['coverage'], 1)} of the benchmark"))
    if changes := changed_scoring(scope):
        found.append(("Scoring", ", ".join(changes)))
    return found


def _published_facts(row: Row, board: Board) -> list[tuple[str, str]]:
    (study,) = studies.behind(board, [row["run_id"]])
    is_lenient = row["grader"] == "paper" and row["benchmark"] in GSM_PLUS_VERSIONS
    found = [
        ("Source", f"published: {study.source}"),
        ("Date", date_text(row["date"]) if row["date"] else NOT_STATED),
        ("Prompt", prompt_name(row["prompt"])),
        ("Benchmark", row["benchmark"]),
        ("Grader", "the paper's, which is more lenient on critical thinking" if is_lenient else row["grader"]),
    ]
    if row["instance_sets"]:
        found.append(("Instance sets", str(row["instance_sets"])))
    for graded in study.gradings[row["run_id"]]:
        if graded["grader"] != row["grader"]:
            figures = [f"{percent(accuracy, 1)} on {part}" for part, accuracy in figures_of(graded).items()]
            found.append(("Other grader", f"“{graded['grader']}” gives {listed(figures)}"))
    return found + [("† Known flaw", flaw) for flaw in (row["flaws"] or "").splitlines()]


def changed_scoring(scope: Scope) -> list[str]:
    changes = {
        "the paper's grader": scope.grader == "paper",
        "without unanswerable variants": not scope.critical_thinking,
        f"decoding: {scope.decoding}": scope.decoding != "mean",
        f"reward: {scope.reward}": scope.reward != "auto",
        f"reward model: {scope.reward_model}": scope.reward_model is not None,
        f"the first {counted(scope.first_samples or 0, 'sample')}": scope.first_samples is not None,
        f"without {counted(len(scope.excluded_items), 'suspect item')}": bool(scope.excluded_items),
    }
    return [change for change, made in changes.items() if made]


def picked_lengths(scope: Scope) -> str:
    """The warning that goes with tokens and cut-offs where a rule picks among samples, and otherwise nothing."""
    if scope.decoding in ("mean", "first"):
        return ""
    return "Tokens and cut-offs are those of the one sample picked for each question, and not all that was spent."


def facts(run: Run, board: Board) -> list[tuple[str, str]]:
    record = run.record
    benchmark = board.benchmarks().get(record.benchmark or "")
    submitter = record.submitter or "the board's owner"
    if record.verified:
        submitter += ", verified by an owner"
    added = f"{record.added[:10]} by {submitter}"
    if record.example:
        added = f"{record.added[:10]}, as an example that comes with gsmboard"
    found = [
        ("Run", record.run_id),
        ("Model", record.model),
        ("Prompt", prompt_name(record.prompt)),
        ("Source", record.source),
        ("Date", date_text(run.date)),
        ("Added", "not yet: this is a preview" if run.preview else added),
        *(
            ("File", f"{file['name']} ({file['format']}, {counted(file['rows'], 'row')}), SHA-256 {file['sha256']}")
            for file in record.files
        ),
        ("Benchmark", f"{benchmark.name} from {benchmark.origin}, hash {benchmark.hash}" if benchmark else "none here"),
        ("Grader version", GRADER_VERSION),
        ("Settings", ", ".join(f"{name} {value}" for name, value in record.settings.items()) or "not stated"),
        *(("Annotation", _annotation(each)) for each in run.annotations),
    ]
    if record.supersedes:
        found.append(("Supersedes", ", ".join(record.supersedes)))
    return found


def _annotation(annotation: Annotation) -> str:
    what = "step labels" if annotation.kind == EXACT else f"{annotation.kind} scores"
    return ", ".join([f"{annotation.name}: {what}", *(f"{name} {value}" for name, value in annotation.about.items())])


def commands(run: Run, scope: Scope, board: Board) -> str:
    record, lines = run.record, []
    benchmark = board.benchmarks().get(record.benchmark or "")
    if record.is_public_copy:  # How its files were read is not public, and its export is the same run.
        ingest = ["gsmboard", "ingest", f"./{record.run_id}.jsonl"]
    else:
        ingest = ["gsmboard", "ingest", *(f"./{file['name']}" for file in record.files), f"--model={record.model}"]
        if record.prompt:
            ingest.append(f"--prompt={record.prompt}")
        ingest += record.field_map or [f"--column={role}={name}" for role, name in record.columns.items()]
    if benchmark:
        if benchmark.name in BUILT_IN and benchmark.origin.startswith(BUILT_IN[benchmark.name].repo):
            lines.append(["gsmboard", "benchmark", "get", benchmark.name])
        else:
            lines.append(
                ["gsmboard", "benchmark", "add", benchmark.origin, "--name", benchmark.name, *benchmark.options]
            )
        ingest.append(f"--benchmark={benchmark.name}")
    options = {
        f"--benchmark={scope.benchmark}": scope.benchmark not in (None, ANY_GSM_PLUS),
        f"--grader={scope.grader}": scope.grader != "default",
        f"--decoding={scope.decoding}": scope.decoding != "mean",
        f"--reward={scope.reward}": scope.reward != "auto",
        f"--reward-model={scope.reward_model}": scope.reward_model is not None,
        "--without-critical-thinking": not scope.critical_thinking,
        "--without-suspects": bool(scope.excluded_items),
    }
    table = ["gsmboard", "table", *(option for option, used in options.items() if used)]
    return "\n".join(map(join, [*lines, ingest, table]))
