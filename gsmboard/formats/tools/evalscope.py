"""EvalScope: `predictions/MODEL/DATASET.jsonl`, and the same responses with their verdicts under `reviews/`."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from gsmboard.formats import messages, values
from gsmboard.formats.base import NO_QUESTION, Format, item_facts
from gsmboard.formats.containers.opening import open_table
from gsmboard.formats.containers.sources import open_sources
from gsmboard.formats.containers.table import Table
from gsmboard.formats.names import Row
from gsmboard.formats.records import Record, ResultsFile
from gsmboard.formats.values import as_list, dig, mapping

_ONLY_REVIEWS = "Reviews do not say which responses were cut off. Give EvalScope's predictions folder with them."


@dataclass
class _Half:
    """The predictions or the reviews of one evaluation."""

    file: ResultsFile
    indexes: dict[int | None, int | None]  # Each line's `index` field, even if the line gave no record.
    on_disk: bool


@dataclass
class EvalScope(Format):
    name = "EvalScope"
    separate = True

    # Predictions and reviews are both kept under the path of the predictions.
    _predictions: dict[PurePath, _Half] = field(default_factory=dict)
    _reviews: list[tuple[PurePath, _Half]] = field(default_factory=list)

    def recognises(self, table: Table) -> bool:
        is_prediction = "choices" in mapping(table.first.get("model_output")) and "messages" in table.first
        return "index" in table.first and (is_prediction or "score" in mapping(table.first.get("sample_score")))

    def read(self, table: Table) -> ResultsFile:
        place = table.source.place
        is_review = "sample_score" in table.first
        model_folder = place.parent
        in_tree = model_folder.parent.name in ("predictions", "reviews")
        predictions = model_folder.parent.parent / "predictions" / model_folder.name / place.name if in_tree else place
        file = self.new_file(table)
        half = _Half(file, {}, table.source.on_disk and in_tree)
        for line, row in table.rows:
            half.indexes[line] = values.count(row.get("index"))
            self.add_rows(file, [(line, row)])
        if in_tree:
            for record in file.records:
                record.model = record.model or values.name(model_folder.name)
        if is_review:
            self._reviews.append((predictions, half))
        else:
            self._predictions[predictions] = half
        # Where each file is read by itself, the joined reviews take the place of the predictions.
        file.attempt = str(predictions), "reviews" if is_review else "predictions"
        return file

    def finish(self) -> None:
        for place, reviews in list(self._reviews):
            if place not in self._predictions and reviews.on_disk:
                self._read_from_disk(Path(place))
            if predictions := self._predictions.pop(place, None):
                _join(predictions, reviews)
            else:
                reviews.file.notes.append(_ONLY_REVIEWS)

    def _read_from_disk(self, path: Path) -> None:
        if not path.is_file():
            return
        for source in open_sources(path, self.budget, []):
            table = open_table(source, self.budget)
            if self.recognises(table):
                self.read(table)

    def records(self, row: Row, file: ResultsFile) -> Iterator[Record]:
        turns = as_list(row.get("messages"))
        score = mapping(dig(row, "sample_score", "score"))
        output = mapping(row.get("model_output"))
        question = messages.question_in(turns or row.get("input"))
        if not question:
            file.left_out[NO_QUESTION] += 1
            return
        facts = item_facts(row.get("metadata") or dig(row, "sample_score", "sample_metadata"), row.get("target"))
        model = values.name(row.get("model") or dig(turns[-1] if turns else None, "model"))
        # Repeats of a question differ in their index, so equal responses all count.
        sample = values.count(row.get("index")) or 0
        if output.get("error") or not (score or output.get("choices")):
            yield Record(question, **facts, model=model, sample=sample, failed=True)
            return
        replies = messages.replies_in(score.get("prediction") if score else output)
        correct = values.verdict(next(iter(mapping(score.get("value")).values()), None))
        for index, reply in enumerate(replies):
            record = reply.record(question=question, **facts, correct=correct, model=model, sample=sample + index)
            record.extracted = values.name(score.get("extracted_prediction"))
            yield record


def _join(predictions: _Half, reviews: _Half) -> None:
    """Moves the predictions, which alone have stop reasons and tokens, to the reviews' file, with their verdicts."""
    reviewed = {(reviews.indexes[record.line], record.question): record for record in reviews.file.records}
    for record in predictions.file.records:
        review = reviewed.pop((predictions.indexes[record.line], record.question), None)
        if review and not record.failed:
            record.correct = review.correct
            record.extracted = review.extracted
            record.gold = review.gold or record.gold
    asked = set(predictions.indexes.values())
    unmatched = [record for record in reviews.file.records if reviews.indexes[record.line] not in asked]
    reviews.file.records = predictions.file.records + unmatched
    reviews.file.left_out = predictions.file.left_out.copy()
    reviews.file.others.append(predictions.file.about())
    predictions.file.records = []
