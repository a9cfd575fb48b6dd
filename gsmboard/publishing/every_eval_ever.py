"""A run in the format of Every Eval Ever: an aggregate record, and a JSONL with an instance for each response."""

import hashlib
import json
import re
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from pathlib import Path, PurePosixPath

from gsmboard import disk
from gsmboard.board import Board
from gsmboard.formats.tools.every_eval_ever import metadata_of
from gsmboard.publishing.consent import Consent
from gsmboard.publishing.evaluation import Evaluation, Figure, with_caveats
from gsmboard.publishing.view import PublicCatalog
from gsmboard.reports import item_export
from gsmboard.store.catalog import Catalog
from gsmboard.store.run import Run
from gsmboard.terms import UNKNOWN, Row, column

SCHEMA_VERSION = "0.3.0"
_NOT_STATED = "unknown"
_WEIGHTS = {"open": "open_weights", "closed": "closed_weights"}
_GENERATION_ARGS = ("temperature", "top_p", "top_k", "max_tokens")
_COMMON_METRICS = ("accuracy", "f1")  # Other metrics' ids need a namespace.
_LOWER_IS_BETTER = ("pdr", "tokens", "cut_off", "original_answer")
_BOUNDS = {"pdr": ("-Infinity", 1), "tokens": (0, "Infinity")}


@dataclass(frozen=True)
class Submission:
    """An evaluation, with what the format asks for and only the user knows."""

    evaluation: Evaluation
    given_model_id: str | None = None
    organisation: str | None = None
    relationship: str | None = None

    @property
    def model_id(self) -> str:
        return self.given_model_id or self.evaluation.record.model

    @property
    def uuid(self) -> uuid.UUID:
        """The format wants a random UUID. This one has that form, and makes a second export the same file."""
        facts = self.evaluation.facts()
        identity = json.dumps([facts["run_id"], facts["benchmark_hash"], facts["scoring"]])
        return uuid.UUID(bytes=hashlib.sha256(identity.encode()).digest()[:16], version=4)

    @property
    def evaluation_id(self) -> str:
        return f"{self.evaluation.benchmark.name}/{self.model_id}/{self.uuid}"

    @property
    def folder(self) -> PurePosixPath:
        """The record's place in the project's datastore."""
        developer, model = self.model_id.split("/", 1) if "/" in self.model_id else (_NOT_STATED, self.model_id)
        names = (self.evaluation.benchmark.name, developer, model)
        return PurePosixPath("data", *(re.sub(r'[<>:"/\\|?*]|[. ]$|^$', "_", name) for name in names))


class _OnePublicRun(PublicCatalog):
    """The public copy of one run, without the work of copying the store's other runs."""

    def __init__(self, own: Catalog, consent: Consent, run_id: str) -> None:
        super().__init__(own, consent)
        self._run = own.find(run_id)

    def every_run(self, previews: Iterable[Path] = (), previews_first: bool = False) -> dict[str, Run]:
        return {self._run.id: self._run if self._run.shipped else self._copy(self._run)}


def write_folder(submission: Submission, catalog: Catalog, consent: Consent, root: Path, *, force: bool) -> list[Path]:
    """Writes the record, and its instances if `consent` covers their text. Gives the files' paths."""
    record = submission.evaluation.record
    files, link = {}, None
    if consent.covers(record.benchmark):
        public_board = Board(_OnePublicRun(catalog, consent, record.run_id))
        lines = [f"{json.dumps(instance)}\n".encode() for instance in _instances(submission, public_board)]
        place = submission.folder / f"{submission.uuid}_samples.jsonl"
        files[root / place] = content = b"".join(lines)
        link = {"format": "jsonl", "file_path": str(place), "total_rows": len(lines)}
        link |= {"hash_algorithm": "sha256", "checksum": hashlib.sha256(content).hexdigest()}
    files[root / submission.folder / f"{submission.uuid}.json"] = aggregate(submission, link)
    for path, content in files.items():  # Neither file is written unless both can be.
        if not force and disk.holds_data(path) and path.read_bytes() != content:
            raise disk.OtherDataError(path)
    for path, content in files.items():
        disk.write_bytes(path, content)
    return list(files)


def aggregate(submission: Submission, link_to_instances: Row | None = None) -> bytes:
    evaluation = submission.evaluation
    source = {
        "source_name": "gsmboard",
        "source_type": "evaluation_run",
        "source_organization_name": submission.organisation or _NOT_STATED,
        "evaluator_relationship": submission.relationship or "other",  # The schema has no value for unknown.
    }
    model = {"name": evaluation.model, "id": submission.model_id}
    weights = _WEIGHTS.get(evaluation.record.kind or "", _NOT_STATED)
    results = [_result(evaluation, evaluation.overall, figure) for figure in evaluation.figures(evaluation.overall)]
    for row in evaluation.by_perturbation:
        results += [_result(evaluation, row, figure) for figure in evaluation.figures(row)]
    record = {
        "schema_version": SCHEMA_VERSION,
        "evaluation_id": submission.evaluation_id,
        "retrieved_timestamp": str(int(datetime.fromisoformat(evaluation.record.added).timestamp())),
        "source_metadata": source,
        "eval_library": {"name": "gsmboard", "version": version("gsmboard")},
        "model_info": model | {"additional_details": {"deployment_type": _NOT_STATED, "model_availability": weights}},
        "evaluation_results": results,
        "detailed_evaluation_results": link_to_instances,
    }
    return f"{json.dumps(_stated(record), indent=2, allow_nan=False)}\n".encode()


def _result(evaluation: Evaluation, row: Row, figure: Figure) -> Row:
    name = ".".join(filter(None, [evaluation.benchmark.name, row.get("perturbation")]))
    lowest, highest = _BOUNDS.get(figure.metric, (0, 1))
    metric = {
        "evaluation_description": column(figure.metric).help,
        "metric_id": figure.metric if figure.metric in _COMMON_METRICS else f"gsmboard.{figure.metric}",
        "metric_name": figure.name,
        "metric_unit": "tokens" if figure.metric == "tokens" else "proportion",
        "lower_is_better": figure.metric in _LOWER_IS_BETTER,
        "score_type": "continuous",
        "min_score": lowest,
        "max_score": highest,
    }
    details = evaluation.facts() | {count: row[count] for count in ("items", "pairs", "seeds", "unknown")}
    if figure.possible:
        details["score_min"], details["score_max"] = figure.possible
    score: Row = {"score": figure.value, "details": _as_texts(details)}
    if figure.interval:
        lower, upper = figure.interval
        interval = {"lower": lower, "upper": upper, "confidence_level": 0.95, "method": "clustered by seed question"}
        score["uncertainty"] = {"confidence_interval": interval}
    return {
        "evaluation_result_id": f"{name}.{figure.metric}",
        "evaluation_name": with_caveats(name, evaluation.caveats),
        "source_data": _source_data(evaluation),
        "metric_config": _stated(metric),
        "score_details": score,
        "generation_config": _generation_config(evaluation.record.settings),
    }


def _source_data(evaluation: Evaluation) -> Row:
    source: Row = {"dataset_name": evaluation.benchmark.name, "source_type": "other"}
    if dataset := evaluation.dataset:
        source |= {"source_type": "hf_dataset", "hf_repo": dataset.repo, "hf_split": dataset.split}
        source["additional_details"] = _as_texts({"config": dataset.config, "revision": dataset.revision}) or None
    return _stated(source)


def _generation_config(settings: Row) -> Row:
    """A setting that differs within the run is a list, for which the typed fields have no room."""
    typed = {name: settings[name] for name in _GENERATION_ARGS if isinstance(settings.get(name), int | float)}
    if typed.get("max_tokens", 1) < 1:  # Some servers take -1 for no limit, which the schema does not.
        del typed["max_tokens"]
    others = {name: value for name, value in settings.items() if name not in typed}
    return {"generation_args": typed, "additional_details": _as_texts(others)}


def _instances(submission: Submission, public_board: Board) -> Iterator[Row]:
    """A response feeds many results, and is written once, so it names none of them."""
    evaluation, scope = submission.evaluation, submission.evaluation.scope
    name = with_caveats(evaluation.benchmark.name, evaluation.caveats)
    for graded, exported in item_export.results(public_board, public_board.find(evaluation.record.run_id), scope):
        asked = {"raw": graded["question"], "reference": [] if graded["gold"] is None else [graded["gold"]]}
        canonical = json.dumps(asked, sort_keys=True, separators=(",", ":"))
        answer = {"turn_idx": 0, "source": "output.raw", "extracted_value": graded["answer"], "is_terminal": True}
        answer["extraction_method"] = f"gsmboard's {scope.grader} grader"
        notes = _as_texts({"outcome": graded["outcome"], "counted": graded["counted"]})
        instance = {
            "schema_version": SCHEMA_VERSION,
            "evaluation_id": submission.evaluation_id,
            "model_id": submission.model_id,
            "evaluation_name": name,
            "sample_id": graded["item"],
            "sample_hash": hashlib.sha256(canonical.encode()).hexdigest(),
            "interaction_type": "single_turn",
            "input": asked,
            "output": {"raw": [] if graded["response"] is None else [graded["response"]]},
            "answer_attribution": [] if graded["answer"] is None else [answer],
            "evaluation": {"score": graded["score"] or 0, "is_correct": graded["score"] == 1},
            "error": f"The verdict is unknown: {graded['rule']}." if graded["outcome"] == UNKNOWN else None,
            # The format's token_usage needs the prompt's tokens too, so the response's tokens are in the metadata.
            "metadata": metadata_of(exported, **notes),
        }
        yield _stated(instance)


def _stated(fields: Row) -> Row:
    return {name: value for name, value in fields.items() if value is not None}


def _as_texts(fields: Row) -> dict[str, str]:
    return {name: value if isinstance(value, str) else json.dumps(value) for name, value in _stated(fields).items()}
