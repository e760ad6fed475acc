"""The two wikiHow corpora, read as streams: each is larger than a small machine's memory."""

import bz2
import csv
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, TextIO

from clozeplaus.errors import InputError

_LONGEST_CELL = 10_000_000


@dataclass(frozen=True)
class CorpusEntry:
    """An article's text, or an older and a newer sentence. `position` counts the bytes read."""

    title: str
    texts: tuple[str, ...]
    position: int


def articles(path: Path) -> Iterator[CorpusEntry]:
    """wikihowAll.csv or wikihowSep.csv."""
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    with _opened(path) as (text, raw):
        rows = csv.reader(text)
        header = [name.strip().lower() for name in next(rows, [])]
        if not {"title", "text"} <= set(header):
            raise InputError(
                f"{path} needs a first line with the comma-separated columns title and text, as "
                "in wikihowAll.csv. For revision pairs, add --task versions."
            )
        for cells in rows:
            row = dict(zip(header, cells, strict=False))
            if body := " ".join(f"{row.get('headline', '')} {row.get('text', '')}".split()):
                yield CorpusEntry(row.get("title", "").strip(), (body,), raw.tell())


def revisions(path: Path) -> Iterator[CorpusEntry]:
    """wikiHowToImprove: article, revision group, older sentence, newer sentence."""
    with _opened(path) as (text, raw):
        for number, line in enumerate(text, 1):
            if not line.strip():
                continue
            fields = [field.strip() for field in line.split("\t")]
            if len(fields) < 4 or any(fields[4:]):
                raise InputError(
                    f"{path}, line {number}: found {len(fields)} tab-separated fields. Expected "
                    "four: article, revision group, older sentence, newer sentence."
                )
            if fields[2] and fields[3]:
                title = re.sub(r"(?i)\.txt$", "", fields[0])
                yield CorpusEntry(title, (fields[2], fields[3]), raw.tell())


@contextmanager
def _opened(path: Path) -> Iterator[tuple[TextIO, BinaryIO]]:
    try:
        with path.open("rb") as raw:
            stream = bz2.BZ2File(raw) if path.suffix == ".bz2" else raw
            yield io.TextIOWrapper(stream, "utf-8-sig", newline=""), raw
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8. Save it as UTF-8, as it was published.") from error
    except (OSError, EOFError, csv.Error) as error:
        raise InputError(f"Cannot read {path}: {error}. Check the path and the file.") from error
