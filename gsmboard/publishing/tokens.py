"""Which of the user's tokens may become a Space's secret."""

import configparser

from huggingface_hub import constants, get_token

from gsmboard.errors import GsmboardError


def own_lasting_token() -> str | None:
    """The user's login token. A browser login's token is refused, since a Space could not renew it."""
    token = get_token()
    if token and (token.startswith("hf_oauth") or _is_stored_as_expiring(token)):
        raise GsmboardError(
            "Your login is an OAuth token, which expires, so the Space would soon stop publishing. Nothing was "
            "changed. Make a fine-grained token with write access to the dataset alone, at "
            "https://huggingface.co/settings/tokens, put it in GSMBOARD_SPACE_TOKEN, and leave out --share-my-token."
        )
    return token


def _is_stored_as_expiring(token: str) -> bool:
    stored = configparser.ConfigParser(interpolation=None)
    try:
        stored.read(constants.HF_STORED_TOKENS_PATH, encoding="utf-8")
    except (configparser.Error, UnicodeError):  # The client cannot renew a token from such a file either.
        return False
    logins = (login for login in stored.values() if login.get("hf_token") == token)
    return any("expires_at" in login or "refresh_token" in login for login in logins)
