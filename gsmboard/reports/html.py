"""The HTML templates, in which every value is escaped."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from gsmboard import formatting, terms, wording
from gsmboard.reports.charts import colours

TEMPLATES = Path(__file__).parent / "templates"


def environment(*folders: Path) -> Environment:
    templates = Environment(
        loader=FileSystemLoader([*folders, TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.globals |= {"formatting": formatting, "terms": terms, "wording": wording, "colour_of": colours.of_part}
    return templates


_ENVIRONMENT = environment()


def render(template: str, **values: Any) -> Markup:
    return Markup(_ENVIRONMENT.get_template(template).render(values))


def macros(template: str = "macros.html") -> Any:
    return _ENVIRONMENT.get_template(template).module


@cache
def stylesheet(*names: str) -> Markup:
    """The styles of the tables, cards and reports, followed by the named stylesheets."""
    return Markup("".join((TEMPLATES / name).read_text(encoding="utf-8") for name in ("board.css", *names)))
