"""Controls whose values live in the address, so that a view is a link.

The server only reads the address. Each write from Python would be one more press of Back, and could undo a choice that
is on its way. The browser writes it, in assets/navigation.js. A default is left out.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import streamlit as st
from markupsafe import Markup

from gsmboard.reports import html
from gsmboard.reports.address import OWN_PARAMETER, STICKY, Address, Value, require_own

Options = Sequence[str] | Mapping[str, str]  # Values, or values with their words.
ANY = "any"  # The option of a filter that lets everything pass.
ASSETS = Path(__file__).parent / "assets"
_MACROS: Any = html.environment(ASSETS).get_template("controls.html").module


@dataclass
class _Drawing:
    given: Address
    pins: dict[str, Value] = field(default_factory=dict)
    menu: dict[str, Markup] | None = None  # The controls of the menu that is being filled, by parameter.


_drawing: ContextVar[_Drawing] = ContextVar("drawing")


@contextmanager
def drawing(page: str) -> Iterator[None]:
    """Draw a page for the address. A marker at the end tells the browser so, and which defaults to write into it."""
    names = filter(OWN_PARAMETER.fullmatch, st.query_params)
    given = Address(page, {name: st.query_params.get_all(name) for name in names})
    _drawing.set(_Drawing(given))
    yield
    count = st.session_state.get("drawings", 0) + 1
    st.session_state["drawings"] = count
    marker = Markup('<span data-drawing="{}" data-address="{}" data-pinned="{}"></span>')
    st.html(marker.format(count, str(given), str(here())))


def here() -> Address:
    return _drawing.get().given.changed(**_drawing.get().pins)


def pin(name: str, value: Value) -> None:
    """Have a default that depends on the data written into the address, so that the link shows the same later."""
    _drawing.get().pins[name] = value


def _draw_control(name: str, control: Markup) -> None:
    require_own(name)
    menu = _drawing.get().menu
    if menu is None:
        _draw(control)
    else:
        menu[name] = control


def _draw(control: Markup) -> None:
    st.html(f'<div class="gsm">{control}</div>', width="content")


def navigation(first: Sequence[str], groups: dict[str, Sequence[str]]) -> None:
    st.html(f'<div class="gsm">{_MACROS.navigation(here(), first, groups, STICKY)}</div>')


@contextmanager
def _collecting() -> Iterator[dict[str, Markup]]:
    controls: dict[str, Markup] = {}
    _drawing.get().menu = controls
    yield controls
    _drawing.get().menu = None


@contextmanager
def menu(key: str, label: str) -> Iterator[None]:
    """The controls that are made inside open from one button."""
    with _collecting() as controls:
        yield
    _draw(_MACROS.menu(key, label, controls.values()))


@contextmanager
def filter_menu() -> Iterator[None]:
    """A menu whose button counts the filters in use, once each has dropped any value that it does not offer."""
    with _collecting() as controls:
        yield
    in_use = sum(here().get(name) not in ("", ANY) for name in controls)
    _draw(_MACROS.menu("filters", f"Filters ({in_use})" if in_use else "Filters", controls.values()))


def choice(
    label: str,
    name: str,
    options: Options,
    words: Callable[[str], str] = str,
    *,
    value: str | None = None,
    buttons: bool = False,
    clears: Sequence[str] = (),
    help: str | None = None,
) -> str:
    """One of `options`, by default the first. A change takes the parameters in `clears` out of the address.

    A caller that works out the `value` itself has no default, and may give a value that is not on offer.
    """
    default = None
    if value is None:
        first = next(iter(options))
        default = [first]
        value = here().get(name, first)
        if value not in options:
            value = first
            pin(name, None)
    macro = _MACROS.segments if buttons else _MACROS.select
    _draw_control(name, macro(label, name, _in_words(options, words), [value], default, clears, help))
    return value


def choices(
    label: str, name: str, options: Options, words: Callable[[str], str] = str, *, default: Sequence[str] = ()
) -> list[str]:
    """Any of `options`. A value that is not on offer leaves the address, since nobody could see it or untick it."""
    given = here().parameters.get(name, [""])
    offered = [option for option in given if option in options]
    if given not in (offered, [""]):  # The empty value says that nothing is ticked.
        pin(name, offered or None)
    wanted = here().parameters.get(name, default)
    value = [option for option in dict.fromkeys(wanted) if option in options]
    _draw_control(name, _MACROS.ticks(label, name, _in_words(options, words), value, list(default)))
    return value


def _in_words(options: Options, words: Callable[[str], str]) -> Mapping[str, str]:
    return options if isinstance(options, Mapping) else {option: words(option) for option in options}


def text(label: str, name: str, placeholder: str, clears: Sequence[str] = ()) -> str:
    _draw_control(name, _MACROS.text(label, name, placeholder, clears))
    return here().get(name).strip()


def switch(label: str, name: str, *, default: bool, help: str | None = None) -> bool:
    value = {"yes": True, "no": False}.get(here().get(name), default)
    _draw_control(name, _MACROS.switch(label, name, value, ["yes" if default else "no"], help))
    return value
