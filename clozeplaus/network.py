"""HTTP clients that follow the user's proxy settings."""

from typing import Any

import httpx

from clozeplaus.errors import InputError

UNUSABLE_PROXY = (
    "the proxy in ALL_PROXY, HTTPS_PROXY or HTTP_PROXY cannot be used. Its address must start "
    "with http://, https://, socks5:// or socks5h://"
)


def client(**options: Any) -> httpx.Client:
    """An `httpx.Client`, or an error that names the setting when no client can be made."""
    try:
        return httpx.Client(**options)
    except (ImportError, ValueError, httpx.InvalidURL) as error:
        raise InputError(f"Cannot use the network: {UNUSABLE_PROXY}.") from error
