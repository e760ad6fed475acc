"""A file that a download button makes on a click, in Streamlit's own store of files."""

import pytest
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.media_file_storage import MediaFileStorageError
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage

from clozeplaus.ui import downloads


def test_it_outlasts_fragments_that_run_together_and_goes_later(monkeypatch):
    storage = MemoryMediaFileStorage("/media")
    files = MediaFileManager(storage)
    downloads.sweep_seldom(files)
    address = files.execute_deferred(files.add_deferred(lambda: b"a,b", "text/csv", "1", "a.csv"))
    name = address.rpartition("/")[2]
    for _ in range(3):
        files.remove_orphaned_files()
    assert storage.get_file(name).content == b"a,b"

    monkeypatch.setattr(downloads, "_SECONDS_BETWEEN_SWEEPS", 0)
    for _ in range(2):
        files.remove_orphaned_files()
    with pytest.raises(MediaFileStorageError):
        storage.get_file(name)
