"""Plain files: reading a large one by lines, and writing one whole or not at all."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from clozeplaus.errors import InputError, ModelError

_UNICODE = ("utf-8", "utf-8-sig", "utf-16")


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a model's word list, in UTF-8 or UTF-16."""
    import chardet  # slow to import

    with path.open("rb") as start:
        found = chardet.detect(
            start.read(100), include_encodings=_UNICODE, no_match_encoding="utf-8"
        )
    with path.open(encoding=found["encoding"] or "utf-8") as file:
        try:
            yield from file
        except UnicodeError as error:
            raise ModelError(f"{path} is neither UTF-8 nor UTF-16. Save it as UTF-8.") from error


def write_whole(path: Path, content: bytes | str, *, private: bool = False) -> None:
    with writing_whole(path, private=private) as file:
        file.write(content.encode() if isinstance(content, str) else content)


@contextmanager
def writing_whole(path: Path, *, private: bool = False) -> Iterator[BinaryIO]:
    """`path` is replaced on leaving. A crash, an error or a full disk never leaves half a file.

    A `private` file, such as one with raters' data, can be read by its owner alone.
    """
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.touch(0o600 if private else 0o666, exist_ok=False)
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        is_misnamed = isinstance(error, FileExistsError | IsADirectoryError | NotADirectoryError)
        advice = "Check the path" if is_misnamed else "Free some space or choose a writable folder"
        raise InputError(f"Cannot write {path}: {error.strerror}. {advice}.") from error
    finally:
        with suppress(OSError):
            partial.unlink()
