"""Phrase frequencies from the Google Books viewer, 1900-2019. It has no official API."""

import re
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from clozeplaus import network
from clozeplaus.errors import ModelError
from clozeplaus.models.signals.cache import DiskCache

_PHRASES_A_REQUEST = 12
_LONGEST = 5
_OPTIONS = {
    "year_start": "1900",
    "year_end": "2019",
    "corpus": "en-2019",
    "smoothing": "0",
    "case_insensitive": "true",
}
_IRREGULAR = {"can't": "can not", "cannot": "can not", "won't": "will not", "shan't": "shall not"}


def frequencies(url: str, phrases: Sequence[str]) -> list[float]:
    """Each answer is cached as it arrives. A failed request raises and caches nothing."""
    names = [_as_indexed(phrase) for phrase in phrases]
    with DiskCache(url) as cache:
        known = {name: float(hit["mean"]) for name in names if (hit := cache.get(name))}
        # The corpus holds nothing longer than five tokens.
        missing = sorted({n for n in names if n not in known and 0 < len(n.split()) <= _LONGEST})
        for start in range(0, len(missing), _PHRASES_A_REQUEST):
            answers = _ask(url, missing[start : start + _PHRASES_A_REQUEST])
            cache.put({name: {"mean": np.array(mean)} for name, mean in answers.items()})
            known |= answers
    return [known.get(name, 0.0) for name in names]


def _as_indexed(phrase: str) -> str:
    """The phrase as the corpus splits it: `they 're`, `do not`, `self - conscious`."""
    phrase = " ".join(_IRREGULAR.get(word, word) for word in phrase.split())
    phrase = re.sub(r"(?<=\w)'(re|ve|ll|m|d)\b", r" '\1", phrase.replace("n't", " not"))
    return " ".join(phrase.replace("-", " - ").split())


def _key(name: str) -> str:
    return re.sub(r"\(all\)$|[\s\[\]]", "", name.lower())


def _ask(url: str, names: Sequence[str]) -> dict[str, float]:
    # Outside square brackets a hyphen would subtract. Phrases hold no other operator or comma.
    content = ",".join(f"[{name}]" if "-" in name else name for name in names)
    response = network.send("GET", url, params={"content": content, **_OPTIONS}, timeout=30)
    if response.status_code != 200:
        raise ModelError(
            f"{url} answered {response.status_code}. Try again later: earlier answers are kept."
        )
    try:
        # Unseen phrases are left out. A phrase seen in several cases has a row for their sum.
        rows = [row for row in response.json() if row["type"] != "EXPANSION"]
        rows.sort(key=lambda row: row["type"] == "CASE_INSENSITIVE")
        found = {_key(row["ngram"]): fmean(row["timeseries"]) for row in rows}
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError(f"{url} did not answer with n-grams. Try again later.") from error
    return {name: found.get(_key(name), 0.0) for name in names}
