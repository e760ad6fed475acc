"""The lead's password, the passes that stand for it in a browser, and the limit on guesses."""

import hashlib
import hmac
import math
import secrets
import sys
import threading
import time
from functools import lru_cache
from pathlib import Path

from filelock import FileLock
from itsdangerous import BadData, TimestampSigner

from clozeplaus import settings
from clozeplaus.errors import InputError, StoreError
from clozeplaus.store import sign_outs

PASS_SECONDS = 7 * 24 * 3600
GUESSES_A_MINUTE = 5
GUESSES_A_MINUTE_FROM_ALL = 60

# The passes that this process has given, until it can first look them up among the sign-outs.
_unchecked: set[str] = set()


def password_file() -> Path:
    return settings.current().home / "lead-password"


def password() -> str:
    """CLOZEPLAUS_PASSWORD, or else one that is made, printed once and kept in the data folder."""
    if chosen := settings.current().password:
        return chosen
    path = password_file()
    try:
        if kept := _read(path):
            return kept
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{path}.lock"):
            return _read(path) or _make(path)
    except OSError as error:
        raise InputError(
            f"Cannot keep a password in the data folder: {error.strerror}. Set CLOZEPLAUS_PASSWORD."
        ) from error


def _read(path: Path) -> str:
    return path.read_text().strip() if path.exists() else ""


def _make(path: Path) -> str:
    made = "-".join(secrets.token_hex(3) for _ in range(4))
    path.touch(mode=0o600)
    path.write_text(made + "\n")
    print(f"The lead’s password is {made}", file=sys.stderr, flush=True)
    return made


class Gate:
    """Gives a pass for the right password, and slows down those who guess."""

    def __init__(self) -> None:
        self._wrong: list[tuple[float, str]] = []
        self._lock = threading.Lock()

    def sign_in(self, guess: str, address: str) -> str:
        self.check(guess, address)
        lead_pass = _signer(password()).sign(secrets.token_hex(8)).decode()
        _unchecked.add(lead_pass)
        return lead_pass

    def check(self, guess: str, address: str) -> None:
        """Raise an `InputError` unless `guess` is the password."""
        with self._lock:
            now = time.monotonic()
            self._wrong = [(then, who) for then, who in self._wrong if now - then < 60]
            everyone = [then for then, _ in self._wrong]
            own = [then for then, who in self._wrong if who == address]
            for times, limit in (own, GUESSES_A_MINUTE), (everyone, GUESSES_A_MINUTE_FROM_ALL):
                if len(times) >= limit:
                    wait = math.ceil(times[0] + 60 - now)
                    raise InputError(f"Too many wrong passwords. Try again in {wait} seconds.")
            if not hmac.compare_digest(_bytes(guess), _bytes(password())):
                self._wrong.append((now, address))
                raise InputError("That is not the password. Try again.")


gate = Gate()  # one for pages and routes, so that their wrong guesses add up


def is_valid(lead_pass: str) -> bool:
    """A pass holds in every process until it expires, is signed out, or the password changes."""
    if (sign_in := _sign_in_of(lead_pass)) is None:
        return False
    try:
        ended = sign_outs.has(sign_in)
    except StoreError:
        # An older pass may have been ended. The lead sees the fault after signing in anew.
        return lead_pass in _unchecked
    _unchecked.discard(lead_pass)
    return not ended


def sign_out(lead_pass: str) -> None:
    """End the pass, wherever it is kept."""
    _unchecked.discard(lead_pass)
    if sign_in := _sign_in_of(lead_pass):
        sign_outs.add(sign_in, PASS_SECONDS)


def _sign_in_of(lead_pass: str) -> str | None:
    if not lead_pass:  # as for every rater, who should not wait for the key
        return None
    try:
        return _signer(password()).unsign(_bytes(lead_pass), PASS_SECONDS).decode()
    except BadData:
        return None


@lru_cache(maxsize=1)
def _signer(secret: str) -> TimestampSigner:
    """Its key is slow to derive, so that a leaked pass is no quick way to test passwords."""
    key = hashlib.pbkdf2_hmac("sha256", _bytes(secret), b"clozeplaus lead", 200_000)
    return TimestampSigner(key, digest_method=hashlib.sha256)


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
