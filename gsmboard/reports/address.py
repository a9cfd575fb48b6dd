"""A view's address: its page and parameters. Links between views are made from it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self
from urllib.parse import urlencode

from gsmboard.terms import Row

HOME = "leaderboard"
# These parameters follow the visitor from page to page.
STICKY = ("benchmark", "grader", "critical_thinking", "decoding", "reward", "reward_model", "suspects")
_OF_A_PAGE = (
    *("run", "first", "second", "model", "models", "variants"),
    *("search", "source", "prompt", "kind", "chart"),
    *("metric", "measure", "by", "unit", "show", "against", "replicates"),
    *("list", "item", "text", "rule", "samples"),
    *("perturbation", "perspective", "category", "verdict", "failure", "outcome", "facet"),
    *("sort", "from"),
)
_OF_A_TABLE_OR_ITEM = ("sort_.+", "from_.+", "sample_.+")
# An address holds no other parameter: a host may add its own, such as a private Space's token. Scripts use this too.
OWN_PARAMETER = re.compile(f"^(?:{'|'.join((*STICKY, *_OF_A_PAGE, *_OF_A_TABLE_OR_ITEM))})$", re.DOTALL)

Value = str | Sequence[str] | None


def require_own(parameter: str) -> None:
    """A link or a control with an unlisted parameter would do nothing, and nobody would be told."""
    if not OWN_PARAMETER.fullmatch(parameter):
        raise ValueError(f"Add the parameter {parameter!r} to those that {__name__} lists.")


@dataclass(frozen=True)
class Address:
    page: str
    parameters: Mapping[str, list[str]] = field(default_factory=dict)
    is_static: ClassVar[bool] = False  # Then no server sorts a table or turns its pages.
    own_parameter: ClassVar[str] = OWN_PARAMETER.pattern

    def __post_init__(self) -> None:
        for name in self.parameters:
            require_own(name)

    def get(self, name: str, default: str = "") -> str:
        return self.parameters.get(name, [default])[-1]

    def changed(self, **changes: Value) -> Self:
        """This page with other parameters. None removes a parameter."""
        merged: dict[str, Value] = {**self.parameters, **changes}
        parameters = {}
        for name, value in merged.items():
            if value is not None:
                parameters[name] = [value] if isinstance(value, str) else list(value)
        return replace(self, parameters=parameters)

    def to(self, page: str, **parameters: Value) -> "Address":
        sticky = {name: values for name, values in self.parameters.items() if name in STICKY}
        return replace(self, page=page, parameters=sticky).changed(**parameters)

    def report(self, row: Row) -> "Address":
        return self.to("report", run=row["run_id"])

    def behind(self, run_id: str, part: str | None = None, by: str = "perturbation", /, **filters: Value) -> "Address":
        """The items behind a run's figure, under one perturbation or perspective."""
        return self.to("questions", run=run_id, **{by: part}, **filters)

    def __str__(self) -> str:
        """The address is relative, so that it holds under any base path."""
        path = "./" if self.page == HOME else f"./{self.page}"
        query = urlencode(self.parameters, doseq=True)
        return f"{path}?{query}" if query else path
