"""HTTP requests that wait and try again while a server is busy."""

import time
from typing import Any
from urllib.parse import urlsplit

import httpx

from clozeplaus import network
from clozeplaus.errors import InputError, ModelError

_WAITS = (2.0, 5.0, 15.0, 45.0, 120.0)
# A connection that broke or timed out is tried again this often. One that is refused is not.
_RECONNECTS = 2
_BROKEN = (httpx.ReadTimeout, httpx.ReadError, httpx.WriteError, httpx.RemoteProtocolError)


def send(method: str, url: str, **options: Any) -> httpx.Response:
    """The first answer that is not a temporary failure, or else the last one."""
    waits, reconnects = iter(_WAITS), _RECONNECTS
    while True:
        wait = next(waits, None)
        try:
            with network.client() as client:
                response = client.request(method, url, **options)
        except InputError as error:  # an unusable proxy must not stop the models that need none
            raise ModelError(str(error)) from error
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            if wait is None or not reconnects or not isinstance(error, _BROKEN):
                cause = str(error) or type(error).__name__
                raise ModelError(
                    f"Cannot reach {shown(url)}: {cause}. Check the address and the network."
                ) from error
            reconnects -= 1
        else:
            if wait is None or not is_temporary(response):
                return response
            if (asked := response.headers.get("Retry-After", "")).isdecimal():
                wait = min(float(asked), _WAITS[-1])
        time.sleep(wait)


def is_temporary(response: httpx.Response) -> bool:
    return response.status_code in (408, 429) or response.status_code >= 500


def shown(url: str) -> str:
    """Without a password or a query, either of which may hold a key."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
