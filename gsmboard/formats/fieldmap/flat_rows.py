"""A table's rows, flattened. A file is parsed once, and a large file's rows then wait in a temporary file."""

import heapq
import pickle
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice

from gsmboard.formats import limits
from gsmboard.formats.containers.table import Rows, Table
from gsmboard.formats.errors import NotResultsError
from gsmboard.formats.fieldmap.paths import EACH, Spellings, cell_at, entries, flatten, lists_in
from gsmboard.formats.names import Row
from gsmboard.formats.spool import Spool

HELD_BYTES = 32 * limits.MIB
_SAMPLE_ROWS = 120
_ROWS_PER_SHAPE = 3  # A row's shape is its list of paths.
_MOST_SHAPES = 30
_MOST_FIELDS = 100
_BATCH_ROWS = 64


class _RowsOnDisk:
    def __init__(self, rows: Rows) -> None:
        spool = Spool()
        self._batches = []
        while batch := list(islice(rows, _BATCH_ROWS)):
            self._batches.append(spool.write(pickle.dumps(batch)))

    def __iter__(self) -> Rows:
        for batch in self._batches:
            yield from pickle.loads(batch.read())


class _Sampler:
    """Picks rows from all over a table, and a few rows of each shape, so that a rare field is seen too."""

    def __init__(self) -> None:
        self.by_shape: dict[tuple[str, ...], list[tuple[int, Row]]] = {}
        self._drawn: list[tuple[int, int, Row]] = []  # A heap of the rows with the highest lots.

    def offer(self, index: int, row: Row, shape: tuple[str, ...]) -> None:
        if len(self.by_shape) < _MOST_SHAPES:
            alike = self.by_shape.setdefault(shape, [])
            if len(alike) < _ROWS_PER_SHAPE:
                alike.append((index, row))
        # Knuth's hash scatters the rows. Even steps would not do: every eighth row of GSM-Plus has one perturbation.
        lot = index * 2654435761 % 2**32
        if len(self._drawn) < _SAMPLE_ROWS:
            heapq.heappush(self._drawn, (lot, index, row))
        else:
            heapq.heappushpop(self._drawn, (lot, index, row))

    def rows(self) -> list[Row]:
        chosen = {index: row for _, index, row in self._drawn}
        for alike in self.by_shape.values():
            chosen.update(alike)
        return [chosen[index] for index in sorted(chosen)]


class FlatRows:
    """`header` has every path, and `sample` has rows from all over the table."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.spellings: Spellings = {}
        flat = ((line, flatten(row, self.spellings)) for line, row in table.rows)
        self._rows = _RowsOnDisk(flat) if table.source.size > HELD_BYTES else list(flat)
        self._lists: list[str] = []  # The paths of the lists whose entries each become a row.
        self._added: list[str] = []  # Paths that flattening does not give.
        self._is_selected: Callable[[Row], bool] | None = None
        self._keyed_by_data: tuple[str, ...] = ()  # Paths that start with one of these are left out.
        self.header: list[str] = []
        self.sample: list[Row] = []
        self._survey()

    def __iter__(self) -> Rows:
        rows = iter(self._rows)
        if self._lists:
            rows = ((line, inner) for line, row in rows for inner in self._expanded(row, self._lists))
        if self._added:
            rows = ((line, self._with_added(row)) for line, row in rows)
        if self._keyed_by_data:
            rows = ((line, self._without_data_keys(row)) for line, row in rows)
        if is_selected := self._is_selected:
            rows = ((line, row) for line, row in rows if is_selected(row))
        return rows

    @property
    def in_memory(self) -> list[Row]:
        """All rows where they are held, and otherwise the sample."""
        return [row for _, row in self] if isinstance(self._rows, list) else self.sample

    def has(self, path: str) -> bool:
        """Whether the table has something at a path, be it inside a cell."""
        if path in self.header:
            return True
        lists = [outer for outer in lists_in(path) if outer not in self._lists]
        rows = (inner for row in self.sample for inner in self._expanded(row, lists))
        return any(cell_at(row, path) is not None for row in rows)

    def include(self, paths: Iterable[str]) -> bool:
        """From now on, rows have a cell for each of these paths. Says whether that changed the rows."""
        paths = list(dict.fromkeys(paths))
        lists = [outer for path in paths for outer in lists_in(path) if outer not in self._lists]
        added = [path for path in paths if path not in self.header and path not in self._added]
        if not lists and not added:
            return False
        self._lists += dict.fromkeys(lists)
        self._added += added
        self._survey()
        return True

    def select(self, is_selected: Callable[[Row], bool]) -> bool:
        """From now on, the other rows are passed over. Says whether any row is left."""
        self._is_selected = is_selected
        if next(iter(self), None) is None:
            return False
        self._survey()
        return True

    def _expanded(self, row: Row, lists: list[str]) -> Iterator[Row]:
        if not lists:
            yield row
            return
        for entry in entries(row, lists[0], self.spellings):
            yield from self._expanded(entry, lists[1:])

    def _with_added(self, row: Row) -> Row:
        completed = dict(row)
        for path in self._added:
            cell = cell_at(row, path)
            if cell is not None:
                completed[path] = cell
        return completed

    def _without_data_keys(self, row: Row) -> Row:
        return {
            path: cell for path, cell in row.items() if path in self._added or not path.startswith(self._keyed_by_data)
        }

    def _survey(self) -> None:
        """Goes through all the rows to find `header` and `sample`."""
        header: dict[str, None] = {}
        sampler = _Sampler()
        for index, (line, row) in enumerate(self):
            shape = tuple(row)
            if shape not in sampler.by_shape:
                header |= dict.fromkeys(row)
            if len(header) > limits.MAX_COLUMNS:
                self._leave_out_data_keys(header, row, line)
                self._survey()
                return
            sampler.offer(index, row, shape)
        sample = sampler.rows()
        if not sample:
            remedy = "Give a header and a row for each question, or one JSON object a line."
            raise NotResultsError(self.table.name, "the file has no rows of results", remedy, 1)
        # A list of steps is there twice: as one text, and under EACH as its entries.
        self.header = [path for path in header if not path.endswith(EACH) or path in self._added]
        self.sample = sample

    def _leave_out_data_keys(self, header: Collection[str], row: Row, line: int) -> None:
        """A table with too many columns can still be read if an object whose keys are data accounts for them."""
        prefix = _keyed_by_data(header, row)
        if prefix is None:
            cause = f"the table has more than the limit of {limits.MAX_COLUMNS:,} columns"
            raise NotResultsError(self.table.name, cause, "Give one row a question, with its response.", line)
        self._keyed_by_data += (prefix,)


def _keyed_by_data(header: Collection[str], row: Row) -> str | None:
    """The innermost object with many times more keys over all rows than in one, such as a probability for each word."""
    everywhere, here = _keys_by_object(header), _keys_by_object(row)
    varying = [start for start, keys in everywhere.items() if keys > _MOST_FIELDS + 5 * here[start]]
    return max(varying, key=len, default=None)


def _keys_by_object(paths: Iterable[str]) -> Counter[str]:
    """For each object's prefix, such as `logprobs.`, how many paths start with it."""
    return Counter(path[: at + 1] for path in paths for at, letter in enumerate(path) if letter == ".")
