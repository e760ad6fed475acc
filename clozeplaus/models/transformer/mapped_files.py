"""Giving back the memory of a mapped weights file, without changing what any tensor holds."""

import ctypes
import mmap
import re
import sys
from pathlib import Path

# A mapping of a file (its inode is not 0) in which this process has changed no page.
_UNCHANGED = re.compile(
    rb"^([0-9a-f]+)-([0-9a-f]+) \S+ \S+ \S+ [1-9].*\n"
    rb"(?:[A-Z].*\n)*?Anonymous: +0 kB\n(?:[A-Z].*\n)*?Swap: +0 kB\n",
    re.MULTILINE,
)


class MappedFiles:
    """The address ranges that the kernel can read again from disk. Only Linux lists them."""

    def __init__(self) -> None:
        try:
            listing = Path("/proc/self/smaps").read_bytes()
        except OSError:
            listing = b""
        self._ranges = [(int(low, 16), int(high, 16)) for low, high in _UNCHANGED.findall(listing)]

    def release(self, address: int, size: int) -> None:
        """Drop these bytes' whole pages if they are a file's. Other pages would become zeros."""
        start = address + -address % mmap.PAGESIZE
        end = address + size - (address + size) % mmap.PAGESIZE
        if sys.platform == "linux" and any(
            low <= start < end <= high for low, high in self._ranges
        ):
            pages = ctypes.c_void_p(start), ctypes.c_size_t(end - start)
            ctypes.CDLL(None).madvise(*pages, mmap.MADV_DONTNEED)
