"""Writing a file so that a crash or a full disk never leaves half of one."""

import os
import uuid
from contextlib import suppress
from pathlib import Path

from clozeplaus.errors import InputError


def write_whole(path: Path, content: bytes | str) -> None:
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        raise InputError(
            f"Cannot write {path}: {error.strerror}. Free some space or choose a writable folder."
        ) from error
