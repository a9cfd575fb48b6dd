"""A run's results JSONL. It grows by a row a response, and is all that resuming needs."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from gsmboard.benchmarks.items import Item
from gsmboard.errors import GsmboardError, InputError
from gsmboard.formats import values
from gsmboard.formats.settings import SERVED_BY
from gsmboard.runner.plan import Plan
from gsmboard.runner.replies import Choice, Reply

_ROW_START = b'{"item_id": '
_NUMBER_OR_NONE = re.compile(r"None|-?\d+(?:[./]\d+)?")
_FAILED = "error"  # The finish reason by which the readers know a row that is no response.
_START_AFRESH = "Give another --out to start a new run."
_OTHER_HASH = {"prompt_hash": "another wording of the prompt", "benchmark_hash": "another benchmark"}


class Journal:
    """The responses to a plan that a file holds. The constructor only reads; use `appending` to write."""

    def __init__(self, path: Path, plan: Plan, file: BinaryIO | None = None) -> None:
        if path.suffix != ".jsonl":
            raise GsmboardError(f"{path} will be a plain JSONL, written row by row. End --out with .jsonl.")
        self.path, self._plan, self._file = path, plan, file
        self._identity: dict[str, Any] = {
            "model": plan.model,
            "prompt": plan.prompt.name,
            "prompt_hash": plan.prompt.hash,
            "benchmark_hash": plan.benchmark.hash,
        }
        if plan.step is not None:
            self._identity["step"] = plan.step
        self._answered: set[tuple[str, int]] = set()
        self.providers: set[str | None] = set()  # None stands for responses that name no provider.
        self.cut_off = 0
        self.left_out: Counter[str] = Counter()  # Questions, by the reason.
        self.usage: Counter[str] = Counter()
        self._whole_bytes = 0
        self._lacks_line_end = False
        if path.exists():
            self._read()

    @classmethod
    @contextmanager
    def appending(cls, path: Path, plan: Plan) -> Iterator["Journal"]:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(path.with_name(f".{path.name}.lock"))
        try:
            lock.acquire(timeout=0)
        except Timeout:
            raise GsmboardError(f"Another run is writing {path}. Wait for it, or give another --out.") from None
        is_new = not path.exists()
        try:
            with path.open("ab") as file:
                journal = cls(path, plan, file)
                file.truncate(journal._whole_bytes)
                if journal._lacks_line_end:
                    file.write(b"\n")
                yield journal
        finally:
            with suppress(OSError):
                if is_new and path.stat().st_size == 0:
                    path.unlink()
                Path(lock.lock_file).unlink()
            lock.release()

    def __len__(self) -> int:
        return len(self._answered)

    def missing(self, item: Item) -> list[int]:
        """The numbers of the samples that are still to be asked."""
        return [sample for sample in range(self._plan.samples) if (item.id, sample) not in self._answered]

    def responses(self) -> dict[str, list[Choice]]:
        """Each item's responses, in the order of their samples, as the file holds them now."""
        if not self._answered:
            return {}
        found: dict[str, dict[int, Choice]] = {}
        for line in self.path.read_bytes().splitlines():
            row = _parsed_row(line)
            if row and row.get("finish_reason") != _FAILED:
                choice = Choice(row.get("response"), row.get("finish_reason"))
                found.setdefault(row["item_id"], {})[row["sample"]] = choice
        return {item: [by_sample[sample] for sample in sorted(by_sample)] for item, by_sample in found.items()}

    def add(self, item: Item, reply: Reply) -> None:
        on_settings = {
            "refused_settings": reply.refused,
            "ignored_settings": reply.ignored,
            "chosen_provider": self._plan.chosen_provider,
        }
        not_applied = (*reply.refused, *reply.ignored, SERVED_BY)
        settings = {name: value for name, value in self._plan.settings.items() if name not in not_applied}
        if reply.provider:
            settings[SERVED_BY] = reply.provider
        shared = {"tokens": reply.tokens, **self._identity, "settings": settings}
        shared |= {key: value for key, value in on_settings.items() if value}
        rows = [
            self._row(item, sample, text, reason) | shared
            for sample, (text, reason) in zip(self.missing(item), reply.choices, strict=False)
        ]
        rows[0]["request_usage"] = reply.usage
        self._write(rows)
        for row in rows:
            self._count(row)

    def add_failure(self, item: Item, reason: str) -> None:
        """Note a question that got no reply. Call it last: resuming drops these rows, and asks again."""
        more = {**self._identity, "error": reason}
        self._write([self._row(item, sample, None, _FAILED) | more for sample in self.missing(item)])
        self.left_out[reason] += 1

    def _row(self, item: Item, sample: int, text: str | None, finish_reason: str | None) -> dict[str, Any]:
        row: dict[str, Any] = {"item_id": item.id, "sample": sample, "question": item.question}
        if item.perturbation:
            row["perturbation"] = item.perturbation
        if item.is_variant and item.seed:
            row["seed_question"] = self._plan.benchmark.by_id[item.seed].question
        if item.gold is not None and _NUMBER_OR_NONE.fullmatch(item.gold):
            row["gold"] = item.gold
        return row | {"response": text, "finish_reason": finish_reason}

    def _write(self, rows: list[dict[str, Any]]) -> None:
        assert self._file is not None
        self._file.write("".join(json.dumps(row) + "\n" for row in rows).encode())
        self._file.flush()

    def _read(self) -> None:
        with self.path.open("rb") as file:
            for number, line in enumerate(file, 1):
                row = _parsed_row(line)
                is_last = not line.endswith(b"\n")
                if row is None and is_last and _ROW_START.startswith(line.rstrip(b"\0")[: len(_ROW_START)]):
                    return  # A kill tore this row, so its question is asked again.
                if row is not None:
                    if row.get("finish_reason") == _FAILED:
                        continue
                    self._check(row, number)
                    self._count(row)
                elif line.strip():
                    remedy = f"If it is damaged, delete the line. {_START_AFRESH}"
                    raise InputError(str(self.path), "this is not a row that `gsmboard run` wrote", remedy, number)
                self._whole_bytes = file.tell()
                self._lacks_line_end = is_last

    def _check(self, row: dict[str, Any], line: int) -> None:
        """Responses that were asked in two ways must never pass for one run."""
        then = {name: row.get(name) for name in self._identity} | dict(values.mapping(row.get("settings")))
        now = self._identity | self._plan.settings
        if "chosen_provider" in row:  # The user's name for a provider may say more than replies do: deepinfra/fp8.
            then[SERVED_BY] = row["chosen_provider"]
        elif SERVED_BY not in now:
            then.pop(SERVED_BY, None)  # The router chose, and the run stays with that provider.
        not_applied = [*values.as_list(row.get("refused_settings")), *values.as_list(row.get("ignored_settings"))]
        for name in now | then:
            if then.get(name) != now.get(name) and name not in not_applied:
                change = _OTHER_HASH.get(name) or f"{name} {then.get(name, 'unset')}, not {now.get(name, 'unset')}"
                remedy = f"Use the same options to resume it. {_START_AFRESH}"
                raise InputError(str(self.path), f"this run was made with {change}", remedy, line)

    def _count(self, row: dict[str, Any]) -> None:
        self._answered.add((row["item_id"], row["sample"]))
        self.providers.add(values.dig(row, "settings", SERVED_BY))
        if row.get("finish_reason") == "length":
            self.cut_off += 1
        self.usage.update(values.mapping(row.get("request_usage")))


def _parsed_row(line: bytes) -> dict[str, Any] | None:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        return None
    is_ours = isinstance(row, dict) and isinstance(row.get("item_id"), str) and isinstance(row.get("sample"), int)
    return row if is_ours else None
