"""Posting to an endpoint. aiohttp takes an eighth of the time that OpenAI's client does for a request."""

import asyncio
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx2

from gsmboard.errors import GsmboardError
from gsmboard.runner.address import Address


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    text: str


class Connection:
    def __init__(self, address: Address, timeout: float) -> None:
        try:
            import aiohttp  # noqa: F401
        except ImportError as error:
            raise GsmboardError("Asking a model needs the aiohttp package. Install it: pip install aiohttp") from error
        self._address = address
        self._timeout = timeout

    async def post(self, body: dict[str, Any]) -> Response:
        """Raises TimeoutError, or ConnectionError with a cause that shows no secret."""
        import aiohttp

        url = f"{self._address.url}/chat/completions"
        try:
            async with (
                asyncio.timeout(self._timeout),
                self._session.post(url, params=self._address.query, json=body) as response,
            ):
                return Response(response.status, response.headers, await response.text("utf-8", errors="replace"))
        except aiohttp.ClientError as error:
            # In full, a proxy's refusal would show the proxy's address with its password.
            cause = error.message if isinstance(error, aiohttp.ClientResponseError) else str(error)
            raise ConnectionError(self._address.quotable(cause or "the connection broke")) from None

    async def close(self) -> None:
        await self._session.close()

    @cached_property
    def _session(self) -> Any:
        """It is made on first use, since it needs a running event loop."""
        import aiohttp

        # aiohttp's own reading of proxies would also send the passwords in ~/.netrc.
        parts = urlsplit(self._address.url)
        proxies = {} if proxy_bypass(parts.netloc) else getproxies()
        proxy = proxies.get(parts.scheme) or proxies.get("all")
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=httpx2.create_ssl_context()),  # The Hub client's certificates.
            headers=self._address.headers,
            proxy=f"http://{proxy}" if proxy and "://" not in proxy else proxy,
            timeout=aiohttp.ClientTimeout(),
        )
