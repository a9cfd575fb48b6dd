"""Widgets whose values live in the URL, so that a view is a link.

Streamlit's own binding would store labels, which change; these store values. A default is left out of the URL.
"""

import time
from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from gsmboard.resources import APP_ROOT

# These follow the visitor from page to page.
STICKY = ("benchmark", "grader", "critical_thinking", "decoding", "reward", "suspects")
_SAME_RUN_SECONDS = 1


def restore_sticky(page: str) -> None:
    """Streamlit clears the URL's parameters on a change of page; put back the ones that every page shares."""
    if st.session_state.get("url_page", page) != page:
        st.session_state.pop("url_under_way", None)
        for name, value in st.session_state.get("url_sticky", {}).items():
            if name not in st.query_params:
                st.query_params[name] = value
    st.session_state["url_page"] = page
    catch_up()
    remember_sticky()


def remember_sticky() -> None:
    st.session_state["url_sticky"] = {name: st.query_params[name] for name in STICKY if name in st.query_params}


def _parameters() -> dict[str, list[str]]:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def catch_up() -> None:
    """A rerun that left the browser before a new URL reached it carries the old one, which would undo a choice."""
    outdated, latest, _ = st.session_state.get("url_under_way", ([], None, 0))
    if (found := _parameters()) != latest and found in outdated:
        st.query_params.from_dict(latest)
        st.session_state["url_under_way"] = outdated, latest, time.monotonic()
    elif found != latest:
        st.session_state.pop("url_under_way", None)


def confirm() -> None:
    """Once a later rerun brings the new URL back, an old one can only be the visitor going back."""
    catch_up()
    if time.monotonic() - st.session_state.get("url_under_way", (0,))[-1] > _SAME_RUN_SECONDS:
        st.session_state.pop("url_under_way", None)


def put(name: str, value: str | list[str] | None) -> None:
    catch_up()
    outdated = [*st.session_state.get("url_under_way", ([],))[0], _parameters()]
    if value is None:
        st.query_params.pop(name, None)
    else:
        st.query_params[name] = value
    st.session_state["url_under_way"] = outdated, _parameters(), time.monotonic()
    remember_sticky()


def _bound(name: str, value: Any, written: Callable[[Any], str | list[str] | None]) -> dict[str, Any]:
    key = f"url_widget_{name}"
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: put(name, written(st.session_state[key]))}


def choice(
    label: str,
    name: str,
    options: Sequence[str],
    words: Callable[[str], str] = str,
    *,
    default: str | None = None,
    buttons: bool = False,
    pinned: bool = False,
    **extra: Any,
) -> str:
    """One of `options`. `buttons` reads Markdown in labels, so it is not for users' text.

    A default that depends on the data is `pinned` in the URL, so that the link shows the same thing later.
    """
    default = options[0] if default is None else default
    wanted = st.query_params.get(name, default)
    value = wanted if wanted in options else default
    if pinned and wanted != value:
        st.toast(f"The link's choice of {label.lower()} is not in this view, so another is shown.")
    if wanted != value or (pinned and name not in st.query_params):
        put(name, value if pinned else None)
    bound = _bound(name, value, lambda chosen: None if chosen == default and not pinned else chosen)
    if buttons:
        st.segmented_control(label, options, format_func=words, required=True, **bound, **extra)
    else:
        st.selectbox(label, options, format_func=words, **bound, **extra)
    return value


def choices(
    label: str,
    name: str,
    options: Sequence[str],
    words: Callable[[str], str] = str,
    *,
    default: Sequence[str] = (),
    **extra: Any,
) -> list[str]:
    wanted = st.query_params.get_all(name) if name in st.query_params else default
    value = [option for option in dict.fromkeys(wanted) if option in options]
    bound = _bound(name, value, lambda chosen: None if chosen == list(default) else chosen or "")
    st.multiselect(label, options, format_func=words, **bound, **extra)
    return value


def text(label: str, name: str, **extra: Any) -> str:
    value = st.query_params.get(name, "")
    st.text_input(label, **_bound(name, value, lambda typed: typed or None), **extra)
    return value.strip()


def switch(label: str, name: str, *, default: bool, **extra: Any) -> bool:
    value = {"yes": True, "no": False}.get(st.query_params.get(name, ""), default)
    st.toggle(label, **_bound(name, value, lambda on: None if on == default else "yes" if on else "no"), **extra)
    return value


def link(page: str, label: str, **parameters: str | None) -> None:
    st.page_link(_path(page), label=label, icon=":material/arrow_forward:", query_params=_with_sticky(parameters))


def go(page: str, **parameters: str | None) -> None:
    st.switch_page(_path(page), query_params=_with_sticky(parameters))


def _path(page: str) -> str:
    return str(APP_ROOT / "pages" / f"{page}.py")


def _with_sticky(parameters: dict[str, str | None]) -> dict[str, str]:
    merged = st.session_state.get("url_sticky", {}) | parameters
    return {name: value for name, value in merged.items() if value is not None}
