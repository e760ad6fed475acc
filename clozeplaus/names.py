"""Names and notes that people type into a study: their checks, and when two are the same."""

import re
import unicodedata

from clozeplaus.errors import InputError
from clozeplaus.items import check_text

MAX_NAME_LENGTH = 100
MAX_NOTE_LENGTH = 2_000

_INVISIBLE = re.compile("[\u200b\u2060\ufeff]")  # they come along when a name is pasted


def name_key(name: str) -> str:
    """Case and spacing make no difference. It is stored, so a change needs a migration."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def spelling(word: str) -> str:
    """Of a rater's own word, in which a closing punctuation mark makes no difference either."""
    return name_key(word).rstrip(".,!?; ") or name_key(word)


def checked_name(text: str, whose: str) -> str:
    name = " ".join(_INVISIBLE.sub("", text).split())
    if not name:
        raise InputError(f"The {whose}’s name is empty. Type one.")
    check_text(f"{whose}’s name", name, MAX_NAME_LENGTH)
    return name


def checked_note(text: str, what: str) -> str:
    if not text.strip():
        raise InputError(f"The {what} is empty. Write a few words.")
    check_text(what, text, MAX_NOTE_LENGTH)
    return text.strip()
