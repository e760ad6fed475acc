"""HTTP requests that follow the proxy settings, wait for a busy server and say why they failed."""

import errno
import socket
import ssl
import time
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import urlsplit

import httpx

from clozeplaus.errors import InputError, ModelError

UNUSABLE_PROXY = (
    "the proxy in ALL_PROXY, HTTPS_PROXY or HTTP_PROXY cannot be used. Its address must start "
    "with http://, https://, socks5:// or socks5h://"
)
_WAITS = (2.0, 5.0, 15.0, 45.0, 120.0)
# A connection that broke or timed out is tried again this often. One that is refused is not.
_RECONNECTS = 2
_BROKEN = (httpx.ReadTimeout, httpx.ReadError, httpx.WriteError, httpx.RemoteProtocolError)
_BY_STATUS = {
    401: "Check the name, and your access token if it is private",
    403: "Access is refused: it may need terms accepted and a token, or a proxy may block it",
    404: "There is nothing of that name. Check the spelling",
    407: "The proxy wants a user name and a password in HTTPS_PROXY",
    429: "There were too many requests. Wait some minutes and retry",
}


def client(**options: Any) -> httpx.Client:
    """An `httpx.Client`, or an error that names the setting when no client can be made."""
    try:
        return httpx.Client(**options)
    except (ImportError, ValueError, httpx.InvalidURL) as error:
        raise InputError(f"Cannot use the network: {UNUSABLE_PROXY}.") from error


def is_temporary_status(status: int) -> bool:
    return status in (408, 429) or status >= 500


def send(
    method: str,
    url: str,
    is_temporary: Callable[[httpx.Response], bool] = lambda one: is_temporary_status(
        one.status_code
    ),
    **options: Any,
) -> httpx.Response:
    """A model's request: the first answer that is not a temporary failure, or else the last."""
    waits, reconnects = iter(_WAITS), _RECONNECTS
    while True:
        wait = next(waits, None)
        try:
            with client() as own:
                response = own.request(method, url, **options)
        except InputError as error:  # an unusable proxy must not stop the models that need none
            raise ModelError(str(error)) from error
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            if wait is None or not reconnects or not isinstance(error, _BROKEN):
                raise ModelError(f"Cannot reach {shown(url)}: {cause(error)}.") from error
            reconnects -= 1
        else:
            if wait is None or not is_temporary(response):
                return response
            if (asked := response.headers.get("Retry-After", "")).isdecimal():
                wait = min(float(asked), _WAITS[-1])
        time.sleep(wait)


def cause(error: BaseException, server: str = "the server") -> str:
    """Why a request or a download failed, and the remedy, with no closing full stop."""
    chain = list(_chain(error))
    said = " ".join(f"{type(one).__name__} {one}" for one in chain)

    def has(*kinds: type[BaseException]) -> bool:
        return any(isinstance(one, kinds) for one in chain)

    for one in chain:
        if (response := getattr(one, "response", None)) is not None:
            remedy = _BY_STATUS.get(response.status_code, "The fault is on its side. Retry later")
            return f"{server} answered {response.status_code}. {remedy}"
        if isinstance(one, OSError) and one.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            return "the disk is full. Free some space"
        if isinstance(one, OSError) and one.filename:
            return f"{one.strerror} at {one.filename}. Check that the folder can be written"
    # The hub's clients raise their own copies of httpx's errors, and Xet only passes on text.
    if "No space left" in said:
        return "the disk is full. Free some space"
    if has(ssl.SSLCertVerificationError) or "certificate" in said.lower():
        return (
            f"the certificate of {server} is not trusted. Behind a firewall that inspects "
            "traffic, set SSL_CERT_FILE to its certificate"
        )
    if "ProxyError" in said:
        return "the proxy refused. Check HTTPS_PROXY and ALL_PROXY"
    if has(socket.gaierror):
        return f"the name of {server} is not found. Check the network and the address"
    if "Connect" in said or has(ConnectionRefusedError):
        return f"{server} cannot be reached. Check the network, the address and any proxy"
    if "Timeout" in said:
        return f"{server} stopped answering. Retry"
    if "Protocol" in said or "ReadError" in said or "Consistency check" in said:
        return "the transfer broke off. Retry"
    return str(error).partition("\n")[0].rstrip(".") or type(error).__name__


def shown(url: str) -> str:
    """Without a password or a query, either of which may hold a key."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__
