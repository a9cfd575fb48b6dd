"""Where an endpoint is, with its secrets kept apart so that no message shows them."""

import base64
import ipaddress
import os
import re
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from gsmboard.errors import GsmboardError
from gsmboard.hiding import quotable

DEFAULT_KEY_VARIABLE = "OPENAI_API_KEY"
_OPENAI_HOST = re.compile(r"(?:[a-z]{2}\.)?api\.openai\.com")  # OpenAI also has a host for each region.
_OPENAI_ACCOUNT = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}  # Who pays.
_DEFAULT_PORTS = {"http": 80, "https": 443}


def gets_default_key(url: str, openai_base_url: str) -> bool:
    """Whether OPENAI_API_KEY is meant for an endpoint. `openai_base_url` is the value of OPENAI_BASE_URL."""
    endpoint = _endpoint(url)
    if endpoint is None:
        return False
    scheme, host, port, _ = endpoint
    is_openai = (scheme, port) == ("https", 443) and _OPENAI_HOST.fullmatch(host) is not None
    return is_openai or _is_loopback(host) or endpoint == _endpoint(openai_base_url)


def _endpoint(url: str) -> tuple[str, str, int, str] | None:
    """A URL's scheme, host, port and path. The path counts, since one gateway may lead to several services."""
    try:
        parts = urlsplit(url.strip())
        return parts.scheme, parts.hostname or "", parts.port or _DEFAULT_PORTS[parts.scheme], _base_path(parts.path)
    except (ValueError, KeyError):
        return None


def _base_path(path: str) -> str:
    return path.rstrip("/").removesuffix("/chat/completions")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Address:
    def __init__(self, base_url: str, key_variable: str | None = None, key_option: str = "--api-key-env") -> None:
        try:
            parts = urlsplit(base_url.strip())
            is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_valid = False
        # An @ further on means that a password's slash or question mark ended the host early.
        if not is_valid or "@" in parts.path + parts.fragment or re.search(r"\s", parts.netloc):
            raise GsmboardError(
                "--base-url is not a web address. Write it as in http://localhost:11434/v1, "
                "and percent-encode any password in it."
            )
        self.url = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{_base_path(parts.path)}"
        self.query = dict(parse_qsl(parts.query))
        self._key_variable, self._key_option = key_variable, key_option
        if key_variable is None and gets_default_key(self.url, os.environ.get("OPENAI_BASE_URL", "")):
            self._key_variable = DEFAULT_KEY_VARIABLE
        self.key = _key(self._key_variable) if self._key_variable else ""
        if key_variable is not None and not self.key:
            # The name is not shown, as it may be the key itself, given by mistake.
            raise GsmboardError(
                f"The variable that {key_option} names is not set. Export the key, and give only the name."
            )
        self.headers = {"Authorization": f"Bearer {self.key or 'none'}"}
        if self._key_variable == DEFAULT_KEY_VARIABLE:
            self.headers |= {header: _key(name) for header, name in _OPENAI_ACCOUNT.items() if _key(name)}
        secrets = [self.key, *self.query.values()]
        if parts.username or parts.password:
            login = [unquote(parts.username or ""), unquote(parts.password or "")]
            token = base64.b64encode(":".join(login).encode()).decode()
            self.headers["Authorization"] = f"Basic {token}"
            secrets += [*login, token]
        self._secrets = {*secrets, *(quote(secret, safe="") for secret in secrets)}

    @property
    def key_remedy(self) -> str:
        """What to do when the endpoint denies access."""
        if self._key_variable is None:
            return (
                f"Name the variable that holds its key with {self._key_option}. ${DEFAULT_KEY_VARIABLE} was not sent: "
                "it goes only to OpenAI, to this machine and to $OPENAI_BASE_URL."
            )
        state = "Check the key in" if self.key else "Put a key in"
        return (
            f"{state} ${self._key_variable}, or name another variable with {self._key_option}. "
            "The key must be allowed to use this model."
        )

    def quotable(self, text: str) -> str:
        """A server's message, without this address's secrets."""
        return quotable(text, self._secrets)


def _key(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise GsmboardError(f"The key in ${variable} holds a line break or a character that no key has. Set it again.")
    return key
