"""What is wrong or ambiguous is refused, with its place and its cause."""

import io
import zipfile
from datetime import date

import pytest

from clozeplaus.errors import InputError
from clozeplaus.formats.items import read_items
from clozeplaus.formats.rows import MAX_COLUMNS, MAX_FILE_BYTES, MAX_ROWS, MAX_UNPACKED_BYTES
from tests.formats.reading import workbook

HEAD = ["sentence", "filler1"]


def refusal(source, name=""):
    with pytest.raises(InputError) as caught:
        read_items(source.encode() if isinstance(source, str) else source, name)
    return str(caught.value)


def test_all_faults_come_at_once_with_row_and_column():
    rows = [
        "My title",
        "Id,Sentence,Filler 1,Filler 2",
        '1,"Fine\n___.",a',
        "",
        "2,No gap.,[MASK],",
    ]
    rows += ["1,___ and ___,a," + "b" * 201, "4,Add ___.", "5,Add ___, then stir.,a,b"]
    first, *faults = refusal("\n".join(rows), "mine.csv").splitlines()
    assert first == "Cannot read mine.csv. It has 7 faults, so nothing was read."
    expected = [
        "Row 5, column “Sentence”: The text has no blank",
        "Row 5, column “Filler 1”: The filler “[MASK]” holds a blank",
        "Row 6, column “Id”: The item in row 3 has the id “1” too",
        "Row 6, column “Sentence”: The text has 2 blanks",
        "Row 6, column “Filler 2”: The filler 2 has 201 characters",
        "Row 7, column “Filler 1”: There are no fillers",
        "Row 8: Column 5 has a value but no heading",
    ]
    assert [line[: len(start)] for line, start in zip(faults, expected, strict=True)] == expected


def test_a_flood_of_faults_is_cut_short():
    lines = refusal("sentence,filler1\n" + "no gap,a\n" * 1000).splitlines()
    assert (len(lines), lines[-1]) == (202, "… and 800 more.")


CASES = {
    "It is empty": " \n",
    "headings but no rows": "sentence,filler1\n,\n",
    "no column “sentence”. Its headings seem to be “phrase”, “filler1”": "phrase;filler1\n___;a",
    "“sentence” and “Sentence” could each be": "sentence,filler1,Sentence\n___,a,A ___",
    "“filler” beside other filler columns": "sentence,filler,filler2\n___,a,b",
    "numbered fillers as well": "sentence,fillers,filler1\n___,a,b",
    "Row 2: A cell starts with a quote": 'sentence,filler1\n"Open ___,a\n___,b',
    "separated by “,”, but that of row 2 by “|”": 'sentence,fillers\n___,a|b\n___,"c, d"',
    "not a well-formed list": "sentence;fillers\n___;['a', b]",
    "Row 3, column “sentence”: This differs from row 2": "id,sentence,filler\n1,A ___,a\n1,B ___,b",
    "Row 3, column “filler”: This is empty": "sentence,filler\n___,a\n___,",
    "There are 21 fillers": "sentence,filler\n" + "".join(f"___,{n}\n" for n in range(21)),
    "“good” is not a gold score": "sentence,filler1,gold1\n___,a,good",
    "gold scores run from 1 to 6, but the scale is 1–5": "text,fillers,gold\n___,a|b,1|6",
    "column “gold2”: This has no gold score": "sentence,filler1,filler2,gold1,gold2\n___,a,b,1,",
    "1 gold scores for 2 fillers": "sentence,fillers,gold\n___,a|b,4",
    "column “id”: The cell holds U+0000": "id,sentence,filler1\n1\0,___,a",
    "U+D800": '{"sentence": "___", "fillers": ["\\ud800"]}',
    "30,001 characters": "sentence,filler1\n___" + "a" * 29_998 + ",a",
    "far too long": "sentence,filler1\n___" + "a" * 200_000 + ",a",
    "unknown encoding": "sentence,filler1\n___,cómo č".encode("mac-latin2") + b"\x81",
    "not text or a workbook": b"\x89PNG\r\n\x1a\n" + bytes(range(32)) * 9,
    "old or password-protected": b"\xd0\xcf\x11\xe0" + bytes(99),
    "damaged": workbook([HEAD, ["___", "a"]])[:-99],
    "each hold such a table": workbook([HEAD, ["___", "a"]], [HEAD, ["___", "b"]]),
    "Row 2, column “filler1”: The spreadsheet made a date": workbook(
        [HEAD, ["___", date(2026, 1, 2)]]
    ),
    "shows the error “#NAME?”": workbook([HEAD, ["___", "#NAME?"]]),
    "formula has no saved value": workbook([HEAD, ["___", "=A1"]]),
    "Line 2 is not valid JSON: there is a comma too many": '[{"sentence": "___"},\n]',
    "Line 2: This is not valid JSON": '{"sentence": "___", "fillers": ["a"]}\n{"sentence"',
    "Record 2: This is not an object": '[{"sentence": "___", "fillers": ["a"]}, 3]',
    "key is given twice": '{"sentence": "___", "fillers": ["a"], "fillers": ["b"]}',
    "neither text nor a list of texts": '{"sentence": "___", "fillers": [{"a": 1}]}',
    "column “sentence”: This is a list": '{"sentence": ["___"], "fillers": ["a"]}',
    "nested too deeply": '{"a":' * 100_000,
    "1,000,001 lines": "sentence,filler1\n" + "___,a\n" * (MAX_ROWS + 1),
    "2,002 columns": "sentence,filler1" + ",x" * MAX_COLUMNS + "\n___,a",
}


@pytest.mark.parametrize("cause", CASES)
def test_the_message_names_the_cause(cause):
    assert cause in refusal(CASES[cause])


def test_a_bad_cell_in_an_unused_column_does_no_harm():
    assert read_items(workbook([[*HEAD, "x", "y"], ["___", "a", "#N/A", "=A1"]]))[0].fillers == (
        "a",
    )


def test_a_missing_file_and_a_folder(tmp_path):
    assert "No such file" in refusal(tmp_path / "none.csv")
    assert "Is a directory" in refusal(tmp_path)


def test_a_huge_file_is_refused_by_its_size(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    assert "the limit is 200,000,000" in refusal(tmp_path / "huge.csv")


def test_a_workbook_that_unpacks_hugely_is_refused():
    buffer = io.BytesIO(workbook([HEAD, ["___", "a"]]))
    with zipfile.ZipFile(buffer, "a") as archive:
        archive.writestr("xl/media/photo.bmp", b"")
        archive.filelist[-1].file_size = MAX_UNPACKED_BYTES
    assert "bytes unpacked" in refusal(buffer.getvalue())
