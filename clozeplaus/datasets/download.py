"""Downloading a data set's files, each against its SHA-256."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import httpx

from clozeplaus import network
from clozeplaus.errors import InputError
from clozeplaus.files import write_whole
from clozeplaus.progress import Progress


@dataclass(frozen=True)
class RemoteFile:
    url: str
    path: Path
    checksum: str


def download(label: str, files: Sequence[RemoteFile], progress: Progress) -> None:
    """Fetch whatever is missing or damaged. A file is kept only if its checksum is right."""
    for done, file in enumerate(files):
        progress(label, done, len(files))
        if file.path.is_file() and _digest(file.path.read_bytes()) == file.checksum:
            continue
        try:
            with network.client(follow_redirects=True, timeout=60) as client:
                response = client.get(file.url).raise_for_status()
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise InputError(f"Cannot download {file.url}: {network.cause(error)}.") from error
        if _digest(response.content) != file.checksum:
            raise InputError(f"{file.url} has the wrong checksum and was not kept. Run it again.")
        write_whole(file.path, response.content)
    progress(label, len(files), len(files))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
