"""The Hugging Face hub: listing and downloading files, and saying why that failed."""

import io
import threading
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any

from clozeplaus.errors import ModelError
from clozeplaus.progress import Progress

_ANNOUNCED_BYTES = 10_000_000
_REPORT_SECONDS = 0.2


def cached_file(source: str, name: str, revision: str = "") -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        found = try_to_load_from_cache(source, name, revision=revision or None)
    except ValueError:  # not a possible hub name, which the download will report
        return None
    return Path(found) if isinstance(found, str) else None


def file_names(source: str, revision: str) -> set[str]:
    from huggingface_hub import model_info

    _check_proxy(source)
    try:
        info = model_info(source, revision=revision or None, timeout=20)
    except Exception as error:
        raise _failure(source, _cause(error)) from error
    return {file.rfilename for file in info.siblings or ()}


def download(source: str, name: str, revision: str, progress: Progress, part: str = "") -> Path:
    """Fetch one file into the hub's cache. `progress` is only ever called in the caller's thread.

    The hub's Xet client reports from threads of its own, where a page cannot draw. So the transfer
    runs in the background and the caller watches it. If the caller leaves, as a page does at any
    click, the transfer goes on, and the next call for that file watches the same one.
    """
    _check_proxy(source)
    key = (source, name, revision)
    with _lock:
        if key not in _transfers or _transfers[key].result.done():
            _transfers[key] = _Transfer(*key)
        transfer = _transfers[key]
    finished = False
    while not finished:
        finished = bool(wait([transfer.result], _REPORT_SECONDS).done)
        if transfer.total > _ANNOUNCED_BYTES:
            label = f"Downloading {source}{part} ({transfer.total / 1e6:,.0f} MB)"
            progress(label, transfer.done, transfer.total)
    if error := transfer.result.exception():
        raise _failure(source, _cause(error)) from error
    return transfer.result.result()


class _Transfer:
    def __init__(self, source: str, name: str, revision: str) -> None:
        self.total = self.written = self.received = 0
        self.result: Future[Path] = Future()
        threading.Thread(target=self._run, args=(source, name, revision), daemon=True).start()

    @property
    def done(self) -> int:
        """Xet writes in large blocks, long after it receives them, and receives them compressed."""
        return min(max(self.written, self.received), self.total)

    def _run(self, source: str, name: str, revision: str) -> None:
        from huggingface_hub import hf_hub_download

        try:
            path = hf_hub_download(source, name, revision=revision or None, tqdm_class=self._bar())
        except BaseException as error:
            self.result.set_exception(error)
        else:
            self.result.set_result(Path(path))

    def _bar(self) -> Any:
        from tqdm import tqdm

        transfer = self

        class Counter(tqdm):  # type: ignore[misc]
            def __init__(self, **options: Any) -> None:
                super().__init__(**options | {"file": io.StringIO(), "disable": False})
                transfer.total, transfer.written = self.total or 0, self.n

            def update(self, n: int = 1) -> None:
                transfer.written += n

            def update_transfer(self, n: int) -> None:
                transfer.received += n

            def set_transfer_postfix_str(self, *_: object, **__: object) -> None:
                """Called on bars that have `update_transfer`."""

        return Counter


_lock = threading.Lock()
_transfers: dict[tuple[str, str, str], _Transfer] = {}


def _check_proxy(source: str) -> None:
    from huggingface_hub import get_session

    from clozeplaus.network import UNUSABLE_PROXY

    try:
        get_session()
    except Exception as error:
        raise _failure(source, f"{UNUSABLE_PROXY}. Correct it") from error


def _cause(error: BaseException) -> str:
    from huggingface_hub import is_offline_mode
    from huggingface_hub.errors import HFValidationError

    from clozeplaus import network

    if isinstance(error, HFValidationError):
        return "it is neither a hub name nor an existing path. Check the spelling"
    if is_offline_mode():
        return "HF_HUB_OFFLINE forbids downloads. Unset it"
    return network.cause(error, "the hub")


def _failure(source: str, cause: str) -> ModelError:
    return ModelError(
        f"Cannot download {source}: {cause}, or put its files under CLOZEPLAUS_CHECKPOINTS_DIR."
    )
