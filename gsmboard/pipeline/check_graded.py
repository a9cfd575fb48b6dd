"""The completeness check on a graded run: whether its verdicts bear a guessed reading out."""

import re
from collections.abc import Iterator, Sequence

import pyarrow as pa

from gsmboard.formats import Record
from gsmboard.formats.errors import listing
from gsmboard.formats.fieldmap.paths import leaf
from gsmboard.formats.grouping import grouped
from gsmboard.formats.maps import Unexplained
from gsmboard.formats.names import GOLD_WORDS, SYNONYMS
from gsmboard.formats.perturbation_names import SEED
from gsmboard.formats.propose.links import likeness
from gsmboard.pipeline.draft import Draft
from gsmboard.pipeline.quoting import examples, overturned_examples
from gsmboard.scoring.alignment import Alignment, own_gold
from gsmboard.scoring.tally import Tally
from gsmboard.wording import counted

FEWEST_JUDGED = 10  # Fewer responses say too little about a reading.
# The largest shares that raise no question.
_MOST_DIFFERING = 0.1
_MOST_LEFT_OUT = 0.02
_MOST_REPEATED = 0.1
_MOST_LOST = 0.3  # If a larger share of the file's verdicts turns wrong, the file contradicts the reading.
BY_CHANCE = 0.03  # Any text ends with the gold now and then.


class RunCheck:
    """What grading shows of a guessed reading."""

    def __init__(self, draft: Draft, records: Sequence[Record], alignment: Alignment, tally: Tally) -> None:
        self._draft, self._records, self._alignment, self._tally = draft, records, alignment, tally
        self._guessed = [file for file in draft.tables if file.is_guessed]
        self._name = draft.labels.get("label") or draft.model

    def unexplained(self, scores: pa.Table, lost: Sequence[Record], is_benchmark_named: bool) -> list[Unexplained]:
        """`lost` are the records that no known benchmark holds."""
        if not self._guessed:
            return []
        found = [*self._other_verdicts(), *self._never_right(scores), *self._other_golds(), *self._copied_answers()]
        found += self._variants_as_samples() if self._alignment.benchmark else self._unpaired()
        if not is_benchmark_named:
            found += self._left_out(lost)
        named_in_every_file = frozenset.intersection(*(file.named for file in self._guessed))
        return [each.given(named_in_every_file) for each in found]

    def _finding(self, text: str, *settled_by: str, contradicts: bool = False) -> Unexplained:
        file = self._guessed[0]
        return Unexplained(file.name, text, tuple(file.other_maps), settled_by, contradicts=contradicts)

    def _other_verdicts(self) -> Iterator[Unexplained]:
        """Grading should agree with most of the file's own verdicts and extracted answers."""
        tally = self._tally
        for what, checked in (("verdict", tally.file_verdicts), ("extracted answer", tally.file_answers)):
            differing = tally.differing[what]
            if checked >= FEWEST_JUDGED and len(differing) > max(_MOST_DIFFERING * checked, 1):
                text = f"For {self._name}, grading overturns {len(differing):,} of the file's {counted(checked, what)}."
                is_always_right = tally.right == tally.outcomes.total() and self._alignment.benchmark is None
                is_lost = what == "verdict" and (tally.overturned_to_wrong > _MOST_LOST * checked or is_always_right)
                shown = overturned_examples(self._records, differing)
                yield self._finding(f"{text} {shown}", "response", contradicts=is_lost)
                return

    def _never_right(self, scores: pa.Table) -> Iterator[Unexplained]:
        """Some responses should be right, unless the file's own verdicts confirm that the model is weak."""
        tally, graded = self._tally, self._tally.outcomes.total()
        is_confirmed = 2 * tally.file_verdicts >= graded and tally.overturned_to_wrong <= _MOST_DIFFERING * graded
        if graded < FEWEST_JUDGED or is_confirmed:
            return
        if 2 * tally.unanswered.total() > graded:
            text = f"For {self._name}, {tally.unanswered.total():,} of {counted(graded, 'response')} give no answer."
            yield self._finding(text, "response", contradicts=tally.right < _MOST_LOST * graded)
        elif tally.right <= BY_CHANCE * graded:
            text = f"For {self._name}, {tally.right:,} of {counted(graded, 'response')} are right."
            if self._alignment.benchmark:
                yield self._finding(text, "response")
            else:  # The file's golds are more likely left over from other questions.
                yield self._finding(text, contradicts=True)
        elif self._alignment.benchmark is None and tally.right > _MOST_LOST * graded:
            yield from self._perturbations_never_right(scores)

    def _perturbations_never_right(self, scores: pa.Table) -> Iterator[Unexplained]:
        unanswerable = {item.perturbation for item in self._alignment.items.values() if item.gold == "None"}
        for row in scores.group_by("perturbation").aggregate([("score", "mean"), ("score", "count")]).to_pylist():
            responses = row["score_count"] / 2  # A response has a row for each of the two graders.
            if row["perturbation"] in unanswerable or responses < FEWEST_JUDGED:
                continue
            if row["score_mean"] <= BY_CHANCE:
                text = f"For {self._name}, no {row['perturbation']} question is right. Its gold may be another's."
                yield self._finding(text, "gold")

    def _other_golds(self) -> Iterator[Unexplained]:
        """The file's numeric golds should be the benchmark's."""
        graded = self._tally.outcomes.total()
        if self._tally.gold_differences > _MOST_DIFFERING * graded and graded >= FEWEST_JUDGED:
            golds = ((own_gold(self._records[index].gold), item.gold) for index, item in self._alignment.answers)
            differing = sum(own not in (None, theirs) for own, theirs in golds)
            if differing > _MOST_DIFFERING * graded:
                text = (
                    f"For {self._name}, the file's gold differs from the benchmark's in {differing:,} of "
                    f"{counted(graded, 'row')}, so other questions may have been asked."
                )
                yield self._finding(text, "question", "gold")

    def _copied_answers(self) -> Iterator[Unexplained]:
        """A field that was taken for the gold should not just repeat the responses' own answers."""
        graded = self._tally.outcomes.total()
        path = self._guessed[0].field_map.columns.get("gold", "")
        is_named = GOLD_WORDS.intersection(re.findall(r"[^\W_]+", path)) or leaf(path) in SYNONYMS["gold"]
        is_checked = self._alignment.benchmark or self._tally.file_verdicts or self._tally.file_answers
        is_always_right = graded >= 2 * FEWEST_JUDGED and self._tally.right > 0.99 * graded
        if is_always_right and not (is_named or is_checked):
            text = f"The field {path} equals every response's answer, so it may hold extracted answers, and not golds."
            yield self._finding(text, "gold")

    def _variants_as_samples(self) -> Iterator[Unexplained]:
        """An unknown variant that holds its seed's text passes for another sample of that seed."""
        if self._draft.stored:
            return
        texts = grouped((item.id, self._records[index].question) for index, item in self._alignment.answers)
        with_several_texts = sum(len(set(own)) > 1 for own in texts.values())
        if with_several_texts > _MOST_REPEATED * len(texts):
            text = f"For {self._name}, several texts hold the same question. They may be variants, and not samples."
            yield self._finding(text, "sample")

    def _unpaired(self) -> Iterator[Unexplained]:
        """Without a benchmark, the file must tie each variant to a seed, and to the right seed."""
        perturbations = {item.perturbation for item in self._alignment.items.values() if item.perturbation}
        if SEED in perturbations and len(perturbations) > 1 and not self._alignment.pairs:
            yield self._finding(f"For {self._name}, nothing ties the variants to their seeds.", "seed_id")
        tied_by_id = [record for record in self._records if record.seed_id and record.seed_question][:200]
        if not self._draft.has_text or len(tied_by_id) < FEWEST_JUDGED:
            return
        seed_golds = {record.question: record.gold for record in self._records if record.perturbation == SEED}

        def is_like_its_seed(variant: Record) -> bool:
            seed = variant.seed_question or ""
            return likeness(variant.question, seed) > 0.25 or variant.gold == seed_golds.get(seed)

        if sum(map(is_like_its_seed, tied_by_id)) < len(tied_by_id) / 2:
            yield self._finding(f"For {self._name}, the variants are not like their seeds.", contradicts=True)

    def _left_out(self, lost: Sequence[Record]) -> Iterator[Unexplained]:
        # Further seeds, whose variants were not asked, cannot change a figure of the pairs.
        has_other_seeds = self._alignment.pairs and any(file.perturbations <= {None, SEED} for file in self._guessed)
        if has_other_seeds and any(file.perturbations - {None, SEED} for file in self._draft.tables):
            lost = [record for record in lost if record.perturbation not in (None, SEED)]
        if len(lost) > _MOST_LEFT_OUT * len(self._records):
            text = (
                f"For {self._name}, {len(lost):,} of {counted(len(self._records), 'response')} would be left out "
                f"({listing(self._alignment.left_out)}). {examples(lost)}"
            )
            yield self._finding(text)
