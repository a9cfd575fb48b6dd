"""The world model: what a story says and asks, without its words."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal, NamedTuple

from gsmboard.generate.vocabulary import BUY, Entity, Holder, Verb

# `part` is a fraction of what the holder has at that point, and `hidden` is a number that the text leaves out.
Form = Literal["whole", "decimal", "fraction", "dozens", "part", "hidden"]
Cell = tuple[Holder, str]  # One holder's stock of one attribute.
Slot = tuple[int, int]  # An event's position in the story, and a number's position in the event.

OPENINGS = ("have", "have_packs")
INFLOWS = ("gain", "gain_packs", "make", "make_daily")
TRANSFERS = ("give", "get")  # `get` names the receiver first; `holder` is the giver in both.
OUTFLOWS = ("lose", "destroy", *TRANSFERS)
ASIDES = ("outsider_has", "outsider_buys", "other_thing")
EXTREMES = ("most", "least")


class Number(NamedTuple):
    value: Fraction
    form: Form = "whole"


@dataclass(frozen=True)
class Event:
    kind: str
    holder: Holder
    attribute: str  # Empty in a story without attributes. For `other_thing`, that thing's name.
    numbers: tuple[Number, ...]  # An amount; or how many packs or days, then the amount in each; or how many shares.
    verb: Verb = BUY
    receiver: Holder | None = None
    joined: bool = False  # Told in the same sentence as the opening before it.

    @property
    def cells(self) -> list[Cell]:
        return [(holder, self.attribute) for holder in (self.holder, self.receiver) if holder]


@dataclass(frozen=True)
class Question:
    kind: str
    holders: tuple[Holder, ...]
    attributes: tuple[str, ...]  # An empty one stands for all of them.
    number: int = 0  # The price, or how many families share.


@dataclass(frozen=True)
class Story:
    entity: Entity
    events: tuple[Event, ...]
    question: Question

    def number(self, slot: Slot) -> Number:
        return self.events[slot[0]].numbers[slot[1]]

    def with_number(self, slot: Slot, value: Fraction | int, form: Form = "whole") -> "Story":
        position, place = slot
        numbers = list(self.events[position].numbers)
        numbers[place] = Number(Fraction(value), form)
        changed = replace(self.events[position], numbers=tuple(numbers))
        return replace(self, events=(*self.events[:position], changed, *self.events[position + 1 :]))

    def with_event(self, position: int, event: Event) -> "Story":
        return replace(self, events=(*self.events[:position], event, *self.events[position:]))

    def amount_slots(self) -> list[Slot]:
        """The numbers that count the entity itself, and not packs, days or shares."""
        return [(at, len(event.numbers) - 1) for at, event in enumerate(self.events) if event.kind != "split"]
