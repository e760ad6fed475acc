"""What is written reads back the same, and any bytes give items or our own error."""

import csv
import errno
import io
import unicodedata
from contextlib import suppress
from dataclasses import asdict, replace

import numpy as np
import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from clozeplaus.errors import InputError
from clozeplaus.files import write_whole
from clozeplaus.formats.items import read_items, template
from clozeplaus.formats.ratings import read_rating_file
from clozeplaus.formats.writing import write_rows, write_table
from clozeplaus.items import BLANK, Item
from clozeplaus.text.blanks import BLANK_SPELLINGS

SUFFIXES = [".csv", ".xlsx", ".jsonl"]
FORMULAS = [
    "=1+1",
    "+1",
    "-ish",
    "@home",
    "'=quoted",
    "''-",
    "'s hope",
    "#N/A",
    "_x000D_",
    "\x1b[0m",
]

pieces = st.sampled_from([*FORMULAS, *"\"',;|\t\n\\ ", "None", "007", "sep=", "é", "\u2028"])
characters = st.characters(exclude_categories=["Cs"], exclude_characters="\0\r")
texts = (
    st.lists(pieces | characters, max_size=6)
    .map(lambda parts: unicodedata.normalize("NFC", "".join(parts)).strip())
    .filter(lambda text: not BLANK_SPELLINGS.search(text))
)
items = st.lists(
    st.builds(
        Item,
        sentence=texts.map(lambda text: f"{text} {BLANK}.".strip()),
        fillers=st.lists(texts.filter(bool), min_size=1, max_size=4).map(tuple),
        title=texts,
        following=texts,
    ),
    min_size=1,
    max_size=4,
).map(lambda some: [replace(item, id=str(n)) for n, item in enumerate(some)])


def wide(item):
    fields = {name: value for name, value in asdict(item).items() if isinstance(value, str)}
    return fields | {f"filler{n}": filler for n, filler in enumerate(item.fillers, 1)}


@pytest.mark.parametrize("suffix", SUFFIXES)
@given(items)
@example([Item(f"- Add {BLANK}", tuple(FORMULAS), id="-1")])
def test_written_items_read_back(suffix, written):
    assert read_items(write_table([wide(item) for item in written], suffix)) == written


@given(st.lists(texts.map("| {} |".format), min_size=1, max_size=5))
def test_a_spreadsheets_tsv_reads_back(titles):
    buffer = io.StringIO()
    rows = [["sentence", "title", "filler1"], *([BLANK, title, "it"] for title in titles)]
    csv.writer(buffer, dialect="excel-tab").writerows(rows)
    assert [item.title for item in read_items(buffer.getvalue().encode())] == titles


def test_no_exported_text_is_a_formula():
    rows = [{"text": text, "number": -1.5} for text in ("=1+1", "+1", "-1", "@a", "\t=1")]
    lines = list(csv.reader(io.StringIO(write_table(rows, ".csv").decode("utf-8-sig"))))
    assert lines[1:] == [[f"'{row['text']}", "-1.5"] for row in rows]
    sheet = openpyxl.load_workbook(io.BytesIO(write_table(rows, ".xlsx"))).active
    cells = [
        (text.value, text.data_type, number.value) for text, number in sheet.iter_rows(min_row=2)
    ]
    assert cells == [(row["text"], "s", -1.5) for row in rows]


def test_numpy_values_are_written_plainly_and_nan_is_left_empty():
    rows = [{"a": np.int64(3), "b": np.float64("nan"), "c": np.True_}]
    assert write_table(rows, ".jsonl") == b'{"a": 3, "b": null, "c": true}\n'
    assert write_table(rows, ".CSV").endswith(b"3,,true\r\n")


def test_a_full_disk_is_named_and_a_private_file_is_its_owners_alone(tmp_path):
    class Full(io.BytesIO):
        def write(self, data):
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(InputError, match="Cannot write the file: No space"):
        write_rows(Full(), ".csv", ["a"], [[1]])
    write_whole(tmp_path / "ratings.csv", "a", private=True)
    assert (tmp_path / "ratings.csv").stat().st_mode & 0o077 == 0


def test_a_folder_in_a_files_place_is_no_full_disk(tmp_path):
    with pytest.raises(InputError, match="Check the path"):
        write_whole(tmp_path, "")


def test_an_unknown_kind_of_export_is_refused():
    with pytest.raises(InputError, match=r"\.csv, \.xlsx or \.jsonl"):
        write_table([], ".pdf")


ROW = {"sentence": "Add ___.", "fillers": "a|b", "rater": "a", "item": "1", "rating": 3}
SAMPLES = [b"", template(), template().replace(b",", b"\t"), b"rater,item,filler,rating,time\n"]
SAMPLES += [write_table([ROW, ROW], suffix) for suffix in SUFFIXES]


@pytest.mark.parametrize("sample", SAMPLES, ids=range(len(SAMPLES)))
@given(st.floats(0, 1), st.integers(0, 9), st.binary() | texts.map(str.encode))
def test_any_bytes_give_rows_or_our_own_error(sample, where, cut, noise):
    start = int(where * len(sample))
    content = sample[:start] + noise + sample[start + cut :]
    with suppress(InputError):
        assert all(item.sentence.count(BLANK) == 1 for item in read_items(content))
    with suppress(InputError):
        assert all(1 <= row.rating <= 5 for row in read_rating_file(content).rows)
