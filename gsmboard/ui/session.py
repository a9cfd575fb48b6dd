"""The server's one board, and who is looking at it."""

import secrets

import streamlit as st

from gsmboard.board import Board
from gsmboard.previews import Preview
from gsmboard.service import Service, current_service


def service() -> Service:
    return current_service()


def board() -> Board:
    return service().board


def token() -> str:
    """The unguessable name under which this visitor's preview is kept."""
    return str(st.session_state.setdefault("visitor_token", secrets.token_urlsafe(32)))


def preview() -> Preview | None:
    return service().previews.get(token())
