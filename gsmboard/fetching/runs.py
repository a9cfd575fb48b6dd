"""From a model's downloaded files to its run. A reading is stored only if it amounts to what the authors report."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from gsmboard.benchmarks.layouts import read_benchmark
from gsmboard.errors import GsmboardError
from gsmboard.fetching.collection import Collection, Model
from gsmboard.formats import FieldMap
from gsmboard.formatting import percent
from gsmboard.pipeline.asking import NeedsChoiceError
from gsmboard.pipeline.commit import commit
from gsmboard.pipeline.labels import parse_labels
from gsmboard.pipeline.read import Options
from gsmboard.pipeline.report import Prepared
from gsmboard.pipeline.stages import Pipeline
from gsmboard.pipeline.workers import cores, workers_for
from gsmboard.progress import Progress
from gsmboard.store.catalog import Catalog
from gsmboard.wording import counted

# A benchmark counts a repeated question once, and a model may have miscopied a few questions.
_LEAST_SHARE_OF_PAIRS = 0.95
_MOST_LEFT_OUT = 0.02
# Graders differ by a few points. The wrong field gives almost no right answers, or almost all.
_LEAST_SHARE_OF_ACCURACY, _MOST_GAIN = 0.75, 0.1


def fetched_models(collection: Collection, catalog: Catalog) -> set[str]:
    """The models whose runs are on the board already."""
    records = [run.record for run in catalog.runs()]
    return {record.model for record in records if any(file.get("origin") == collection.origin for file in record.files)}


def add_benchmark(collection: Collection, path: Path, catalog: Catalog) -> None:
    """A benchmark's name never changes its content, so the content is checked first."""
    benchmark, _ = read_benchmark(path, collection.benchmark, collection.origin, gsm8k=catalog.benchmarks.gsm8k)
    expected = max(model.pairs for model in collection.models.values())
    if benchmark.pairs < _LEAST_SHARE_OF_PAIRS * expected:
        raise GsmboardError(
            f"{path.name} was read as {counted(benchmark.pairs, 'pair')}, and should have {expected:,}. Get the "
            f"benchmark first: gsmboard benchmark get {collection.benchmark}"
        )
    catalog.benchmarks.add(benchmark)


def add_run(collection: Collection, name: str, paths: Sequence[Path], catalog: Catalog, progress: Progress) -> Prepared:
    """Grades a model's files, and stores them as one run with the collection's labels."""
    model = collection.models[name]
    options = Options(name, model.prompt, collection.benchmark, FieldMap(model.columns))
    try:
        with workers_for(paths, cores()) as workers:
            runs = Pipeline(catalog, options, workers=workers, progress=progress).prepare(paths)
        _check(runs, model)
    except GsmboardError as error:
        cause = "The reading of its files is uncertain." if isinstance(error, NeedsChoiceError) else error
        command = ["gsmboard", "ingest", *map(str, paths), "--model", name, "--benchmark", collection.benchmark]
        raise GsmboardError(f"{cause} To see how they are read: {shlex.join(command)} --dry-run") from error
    files = [file | {"origin": collection.origin} for file in runs[0].run.record.files]
    run = runs[0].with_record(files=files, **parse_labels(collection.labels | model.labels))
    commit([run], catalog.store)
    return run


def _check(runs: Sequence[Prepared], model: Model) -> None:
    if len(runs) != 1:
        raise GsmboardError(f"Its files were read as {counted(len(runs), 'run')}, and should be one.")
    report = runs[0].report
    if report.pairs < _LEAST_SHARE_OF_PAIRS * model.pairs:
        raise GsmboardError(f"Its files gave {counted(report.pairs, 'pair')}, and the authors have {model.pairs:,}.")
    left_out = sum(report.left_out.values())
    if left_out > _MOST_LEFT_OUT * report.read:
        reasons = ", ".join(report.left_out)
        raise GsmboardError(f"{left_out:,} of its {counted(report.read, 'response')} would be left out ({reasons}).")
    if model.accuracy is not None:
        found, published = report.right / report.matched, model.accuracy / 100
        if not _LEAST_SHARE_OF_ACCURACY * published <= found <= published + _MOST_GAIN:
            raise GsmboardError(
                f"{percent(found, 1)} of its responses were graded right, and the authors have {percent(published, 1)}."
            )
