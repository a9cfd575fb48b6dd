"""Reading a benchmark from files or a folder. A layout is one module here, and one entry in `LAYOUTS`."""

from collections.abc import Callable, Sequence
from pathlib import Path

from gsmboard.benchmarks.items import Benchmark
from gsmboard.benchmarks.layouts import drop, gsm_hard, gsm_ic, gsm_symbolic, mgsm, paired, plain, squad, umwp
from gsmboard.benchmarks.layouts.collecting import Collector, Layout, Stated
from gsmboard.benchmarks.layouts.tables import Table, read_tables
from gsmboard.errors import InputError
from gsmboard.formats.errors import RowError
from gsmboard.formats.records import Upload

# The first layout that recognises a table reads it.
LAYOUTS: tuple[Layout, ...] = (drop, squad, umwp, gsm_symbolic, gsm_ic, gsm_hard, paired, mgsm, plain)


def read_benchmark(
    source: Path | Sequence[Path | Upload],
    name: str,
    origin: str | None = None,
    *,
    stated: Stated | None = None,
    gsm8k: Callable[[], Benchmark] | None = None,
) -> tuple[Benchmark, list[str]]:
    """The benchmark, and notes on what was odd about it. `gsm8k` is asked for where the files lack their seeds."""
    paths = [source] if isinstance(source, Path) else source
    stated = stated or Stated()
    tables, skipped = read_tables(paths, stated.columns)
    layouts = {table: _layout_of(table) for table in tables}
    # A folder may hold a table of something else.
    with_questions = [table for table in tables if layouts[table] is not plain or "question" in table.fields]
    kept = with_questions or tables[:1]
    skipped += [table.name for table in tables if table not in kept]
    layout = layouts[kept[0]]
    for table in kept:
        if layouts[table] is not layout:
            cause = f"it is in another layout than {kept[0].name}"
            raise InputError(table.name, cause, "Give one benchmark's files at a time.", 1)
    collector = Collector(kept, stated, gsm8k)
    try:
        layout.read(kept, collector)
    except RowError as error:
        raise error.at(*collector.place) from None
    if skipped:
        collector.notes.append(f"Skipped, as not part of a test set: {', '.join(skipped[:12])}.")
    first = paths[0].absolute() if isinstance(paths[0], Path) else paths[0]
    return collector.benchmark(name, origin or first.name), collector.notes


def _layout_of(table: Table) -> Layout:
    return next(layout for layout in LAYOUTS if layout.recognises(table))
