"""The same items, saved in every way that people and programs save them."""

import csv
import io
import json
import unicodedata

import pandas as pd
import pytest

from clozeplaus.formats.items import read_item_file, read_items, template
from clozeplaus.items import Item
from tests.formats.reading import workbook

ROWS = [
    ["id", "title", "sentence", "filler1", "filler2", "filler3"],
    ["007", "How to Cook", "Add ___, then stir;\nit’s done.", 'salt, "coarse" café', "NA", "None"],
    ["b", "", "Call agent ___.", "007", "", ""],
]
ITEMS = [
    Item(
        "Add ______, then stir;\nit’s done.",
        ('salt, "coarse" café', "NA", "None"),
        title="How to Cook",
        id="007",
    ),
    Item("Call agent ______.", ("007",), id="b"),
]
RECORDS = [
    {"id": one.id, "title": one.title, "sentence": one.sentence, "fillers": one.fillers}
    for one in ITEMS
]
LONG = [["id", "title", "sentence", "filler"]] + [
    [one.id, one.title, one.sentence, filler] for one in ITEMS for filler in one.fillers
]


def text(rows=ROWS, delimiter=",", **options):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter, lineterminator="\n", **options).writerows(rows)
    return buffer.getvalue()


LAYOUTS = {
    "plain": ROWS,
    "headings respelled": [
        ["ID", " Article Title", "SENTENCE ", "Filler 1", "filler_2", "Filler03"],
        *ROWS[1:],
    ],
    "columns reversed": [row[::-1] for row in ROWS],
    "title above": [["My items; second try, final"], [], *ROWS],
    "empty rows": [ROWS[0], [], ROWS[1], [""] * 6, [" "], ROWS[2], []],
    "unnamed index column": [[n, *row] for n, row in zip(["", "0", "1"], ROWS, strict=True)],
    "ragged": [*ROWS[:2], ROWS[2][:4]],
    "two files joined": [*ROWS[:2], ROWS[0], ROWS[2]],
    "one row a filler": LONG,
    "one row a filler, interleaved": [*LONG[:2], LONG[4], *LONG[2:4]],
    "one row a filler, text given once": [
        *LONG[:2],
        *([r[0], "", "", r[3]] for r in LONG[2:4]),
        LONG[4],
    ],
    **{
        f"list by {name}": [["id", "title", "sentence", "fillers"]]
        + [[one.id, one.title, one.sentence, join(list(one.fillers))] for one in ITEMS]
        for name, join in {
            "bar": " | ".join,
            "line": "\n".join,
            "JSON": json.dumps,
            "Python": repr,
        }.items()
    },
}
FILES = {
    **{
        name: text().encode(name)
        for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
    },
    "Windows line ends": text().replace("\n", "\r\n").encode(),
    "old Mac line ends": text().replace("\n", "\r").encode(),
    "code fence": f"```csv\n{text()}```\n".encode(),
    "no last line end": text().rstrip().encode(),
    "sep line": ("sep=;\n" + text(delimiter=";")).encode(),
    "sep line with an odd separator": ("sep=^\n" + text(delimiter="^")).encode(),
    "all quoted": text(quoting=csv.QUOTE_ALL).encode(),
    "all quoted TSV": text(delimiter="\t", quoting=csv.QUOTE_ALL).encode(),
    "Excel's Unicode text": text(delimiter="\t").replace("\n", "\r\n").encode("utf-16"),
    "macOS accents": unicodedata.normalize("NFD", text()).encode(),
    **{
        blank: text().replace("___", blank).encode()
        for blank in ("[MASK]", "<mask>", "[blank]", "_" * 9)
    },
    "JSON": json.dumps(RECORDS).encode(),
    "JSON indented": json.dumps(RECORDS, indent=2).encode("utf-16"),
    "JSON wrapped": json.dumps({"version": 1, "items": RECORDS}, indent=1).encode(),
    "JSON wrapped, a record a line": (
        '{"items": [\n' + ",\n".join(map(json.dumps, RECORDS)) + "]}"
    ).encode(),
    "JSON Lines": "\r\n\r\n".join(map(json.dumps, RECORDS)).encode(),
    "JSON from jq": "\n".join(json.dumps(one, indent=2) for one in RECORDS).encode(),
    "JSON from pandas": pd.DataFrame(ROWS[1:], columns=ROWS[0])
    .replace("", None)
    .to_json(orient="records")
    .encode(),
    "notes sheet first": workbook([["Read me"]], ROWS),
}


@pytest.mark.parametrize("form", [",", ";", "\t", "xlsx"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_reads_the_same(layout, form):
    rows = LAYOUTS[layout]
    assert read_items(workbook(rows) if form == "xlsx" else text(rows, form).encode()) == ITEMS


@pytest.mark.parametrize("name", FILES)
def test_every_way_of_saving_reads_the_same(name):
    assert read_items(FILES[name]) == ITEMS


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (['"Open', "plain", 'closed"'], None),
        (['"Never closed', "plain"], None),
        (['"Hi," she said.'], None),
        (['"A whole quotation."'], None),
        (['"Yes, quite."', 'A 5" nail.'], None),
        (['"Yes, quite."', "No, not at all."], None),
        (['"Yes, quite."', "plain"], ["Yes, quite.", "plain"]),
        (['"A 5"" nail."', "No, not at all."], ['A 5" nail.', "No, not at all."]),
        (['"two\nlines"', 'A 5" nail.'], ["two\nlines", 'A 5" nail.']),
    ],
)
def test_quotes_in_a_tsv_are_text_unless_a_program_added_them(cells, expected):
    rows = "".join(f"Use ___.\t{cell}\tit\n" for cell in cells)
    items = read_items(f"sentence\tfollowing\tfiller1\n{rows}".encode())
    assert [item.following for item in items] == (expected or cells)


@pytest.mark.parametrize(("encoding", "shown"), [("cp1252", "café"), ("mac-roman", "cafŽ")])
def test_a_file_that_is_not_unicode_has_its_encoding_and_accents_shown(encoding, shown):
    source = "sentence,filler1\nSit in the ___.,café\n"
    [note] = read_item_file(source.encode(encoding)).notes
    assert f"read as Windows-1252, which gives “{shown}”" in note
    assert read_item_file(source.encode()).notes == []


def test_only_a_sentence_and_fillers_are_needed():
    assert read_items(b'text, fillers\nAdd ___., "salt, sea salt"\nMix ___., it\n') == [
        Item("Add ______.", ("salt", "sea salt"), id="1"),
        Item("Mix ______.", ("it",), id="2"),
    ]


def test_rows_without_ids_join_by_their_text():
    items = read_items(b"sentence,filler\nAdd ___.,salt\nMix ___.,it\nAdd ___.,oil\n")
    assert [(item.id, item.fillers) for item in items] == [("1", ("salt", "oil")), ("2", ("it",))]


def test_numbered_fillers_go_by_number_past_nine():
    numbers = sorted(map(str, range(1, 13)))
    rows = [["sentence", *(f"filler{n}" for n in numbers)], ["Take ___.", *numbers]]
    assert read_items(text(rows).encode())[0].fillers == tuple(map(str, range(1, 13)))


def test_an_export_gives_each_item_once_though_ids_are_shared():
    rows = "a,1,Add ___.,salt\nb,1,Add ___.,salt\na,1,Add ___.,oil\na,1,Mix ___.,it\n"
    items = read_items(f"rater,item,sentence,filler\n{rows}".encode())
    assert [(item.id, item.fillers) for item in items] == [("1", ("salt", "oil")), ("1", ("it",))]


@pytest.mark.parametrize(
    "content",
    [
        "Resolved pattern;sentence;filler1;filler2;gold1;gold2\nMETONYMIC REFERENCE;___;a;b;4,5;1",
        "kind,sentence,fillers,gold\nMetonymy,___,a|b,4.5|1",
        "kind,sentence,filler,Gold score\nmetonymy,___,a,4.5\nmetonymy,___,b,1.0",
        '{"kind": "metonymy", "sentence": "___", "fillers": ["a", "b"], "gold": [4.5, 1]}',
    ],
)
def test_kind_and_gold_scores(content):
    [item] = read_items(content.encode())
    assert (item.kind, item.gold) == ("metonymy", (4.5, 1.0))


def test_numbers_in_json_stay_as_written():
    [item] = read_items(b'{"id": 7, "sentence": "Take ___.", "fillers": [1.50, 2], "x": {"a": 1}}')
    assert (item.id, item.fillers) == ("7", ("1.50", "2"))


def test_numbers_in_a_workbook_read_as_shown():
    rows = [
        ["id", "sentence", *(f"filler{n}" for n in range(5))],
        [12.0, "___", 7, 0.5, 5, 1.5, 3.5],
    ]
    formats = {"C2": "000", "D2": "0%", "E2": '"$"#,##0', "F2": "0.00", "G2": "0"}
    [item] = read_items(workbook(rows, formats=formats))
    assert (item.id, item.fillers) == ("12", ("007", "50%", "$5", "1.50", "3.5"))


def test_the_template_reads():
    assert [len(item.fillers) for item in read_items(template())] == [3, 2]


def test_check_prints_a_line_an_item_that_reads_back(cli, tmp_path):
    path = tmp_path / "My Items (2).CSV"
    path.write_bytes(FILES["cp1252"])
    printed = cli("check", path).stdout
    assert json.loads(printed.splitlines()[1]) == {
        "id": "b",
        "title": "",
        "section": "",
        "previous": "",
        "sentence": "Call agent ______.",
        "following": "",
        "fillers": ["007"],
    }
    assert read_items(printed.encode()) == ITEMS


def test_check_names_the_columns_that_it_does_not_use(cli, tmp_path):
    path = tmp_path / "items.csv"
    path.write_text("sentence,filler1,fillr2,gold1\nAdd ___.,salt,oil,4\n")
    done = cli("check", "--all", path)
    assert json.loads(done.stdout)["gold"] == [4]
    assert "not used: “fillr2”." in done.stderr


def test_check_prints_nothing_of_a_faulty_file(cli, tmp_path):
    path = tmp_path / "items.csv"
    path.write_text("sentence,fillers\nAdd ___.,salt\nNo gap.,oil\n")
    done = cli("check", path)
    assert (done.returncode, done.stdout) == (2, "")
    assert "items.csv" in done.stderr
    assert "Row 3, column “sentence”: The text has no blank" in done.stderr
