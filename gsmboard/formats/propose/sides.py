"""A row may hold several responses side by side. Each has its own share of the row's other fields."""

from collections.abc import Mapping, Sequence
from copy import copy

from gsmboard.formats.fieldmap import patterns
from gsmboard.formats.fieldmap.patterns import Captures
from gsmboard.formats.names import GOLD_WORDS, ITEM_FIELDS, OF_A_SIDE, SYNONYMS
from gsmboard.formats.propose.fields import Field
from gsmboard.formats.propose.find_gold import find_gold

OF_A_RESPONSE = ("correct", "sample", "reward", "step_rewards", "first_error_step", "finish_reason", "tokens")
_NAMES_OF_A_RESPONSE = {name for role in OF_A_RESPONSE for name in SYNONYMS[role]}


class Side:
    """One response field of a row: one method's, or the seed's or a variant's."""

    def __init__(
        self,
        columns: Mapping[str, str],
        response: Field | None,
        captures: Captures,
        is_seed: bool,
        fields: Mapping[str, Field],
    ) -> None:
        self.response = response
        self.captures = captures
        self.is_seed = is_seed
        question_pattern = columns.get(self.column("question"), "")
        self.question = fields.get(self.path_of(question_pattern))
        self.words: set[str] = set()  # The words that tell this side's response from the other sides' responses.
        self.mark: set[str] = set()  # The words that tell this side's question from the other sides' questions.

    def column(self, role: str) -> str:
        """The role's name in a field map. A seed's own roles have the prefix `seed_`."""
        return f"seed_{role}" if self.is_seed and role in OF_A_SIDE else role

    def path_of(self, pattern: str) -> str:
        """The first of a pattern's alternatives that this side's captures fill, or "" if there is none."""
        for alternative in patterns.alternatives(pattern):
            if path := patterns.with_keys(alternative, self.captures):
                return path
        return ""

    def own_name(self, field: Field, sides: Sequence["Side"]) -> str:
        """A field's name without this side's own words, or "" if the field belongs to another side."""
        for other in sides:
            has_their_words = other.words <= field.words and not other.words <= self.words
            has_their_mark = other.mark != self.mark and other.is_marked(field)
            if has_their_words or has_their_mark:
                return ""
        if field.name in SYNONYMS["tokens"] and not (self.words or outer_name(field)):
            return ""  # A request's usage may cover several samples.
        if self.words <= field.words:
            return "_".join(word for word in field.name.split("_") if word not in self.words)
        return "" if field.name in _NAMES_OF_A_RESPONSE else field.name

    def golds_among(self, free: list[Field], known: dict[int, str], shared: list[Field]) -> list[Field]:
        """A wording's own gold, such as `noop_gold`, is preferred to a gold that the wordings share."""
        own = [self._unmarked(field) for field in free if self.is_marked(field)]
        named = [field for field in own if field.words & GOLD_WORDS]
        others = [field for field in free if not self.is_marked(field)]
        return find_gold(named, known, self.response) or shared or find_gold(own + others, known, self.response)

    def is_marked(self, field: Field) -> bool:
        """Whether a field's path has the words that mark this side's question."""
        return bool(self.mark) and self.mark <= field.words

    def _unmarked(self, field: Field) -> Field:
        unmarked = copy(field)
        unmarked.name = "_".join(word for word in field.name.split("_") if word not in self.mark)
        unmarked.words = field.words - self.mark
        return unmarked


def outer_name(field: Field) -> str:
    """A field's name, or "" if the field lies inside an object that does not speak for its row."""
    return field.name if field.path.rpartition(".")[0] in ("", *ITEM_FIELDS) else ""
