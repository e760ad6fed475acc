"""A file that a download button makes on a click, in Streamlit's own store of files."""

from types import SimpleNamespace

import pytest
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.media_file_storage import MediaFileStorageError
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage

from clozeplaus.ui import downloads


class Page:
    def __init__(self):
        self.seconds = 0
        self.storage = MemoryMediaFileStorage("/media")
        self.files = MediaFileManager(self.storage)
        downloads.keep_for_late_clicks(self.files)

    def run(self, after=0):
        """Draw the button as a run of the page does, and give what a click on it would send."""
        self.seconds += after
        self.files.clear_session_refs()
        button = self.files.add_deferred(lambda: b"a,b", "text/csv", "1", "a.csv")
        self.files.remove_orphaned_files()
        return button

    def click(self, button):
        return self.files.execute_deferred(button).rpartition("/")[2]


@pytest.fixture
def page(monkeypatch):
    page = Page()
    monkeypatch.setattr(downloads, "time", SimpleNamespace(monotonic=lambda: page.seconds))
    return page


@pytest.mark.parametrize("idle", [0, 15, 3600])
def test_a_click_and_its_fetch_outlast_the_runs_that_they_cross(page, idle):
    button = page.run()
    page.run(after=idle)
    name = page.click(button)
    for _ in range(3):
        page.run(after=2)
    assert page.storage.get_file(name).content == b"a,b"


def test_what_no_page_shows_goes_later(page):
    button = page.run()
    name = page.click(button)
    for _ in range(3):
        latest = page.run(after=30)
    with pytest.raises(MediaFileStorageError):
        page.storage.get_file(name)
    with pytest.raises(MediaFileStorageError):
        page.click(button)
    assert page.click(latest)
