import csv
import io

import pytest

from clozeplaus.errors import InputError
from clozeplaus.formats import claire
from clozeplaus.formats.items import read_items
from clozeplaus.items import Item, LabelledItem, Verdict

LABELLED = [
    LabelledItem(item, tuple(map(Verdict.of, item.gold)))
    for item in (
        Item('"Add ______.', ("salt", "oil"), id="a_1", kind="metonymy", gold=(4.5, 8 / 3)),
        Item('- Mix ______"', ("it",), title="How to Bake", id="42", gold=(1.0,)),
    )
]


@pytest.fixture
def data_file(tmp_path):
    for part, content in claire.write_labelled(LABELLED).items():
        (tmp_path / f"my_data_{part}.tsv").write_bytes(content)
    return tmp_path / "my_data_data.tsv"


def test_the_three_files_read_back(data_file):
    assert claire.read_labelled(data_file) == LABELLED


def test_submission_rows():
    content = claire.submission([one.item for one in LABELLED], [[4.5, 2], [Verdict.NEUTRAL]])
    assert content == b"a_1_1\t4.5\na_1_2\t2\n42_1\tNEUTRAL\n"


def test_a_line_break_cannot_split_a_row():
    one = LabelledItem(Item("Add\n______\tnow", ("it",), id="1", gold=(3,)), (Verdict.NEUTRAL,))
    assert read_items(claire.write_labelled([one])["data"])[0].sentence == "Add ______ now"


def test_scores_saved_by_a_spreadsheet(data_file, tmp_path):
    scores = tmp_path / "other.txt"
    scores.write_text('Id\tScore\r\n42_1\t"2,5"\r\na_1_2\t3\r\n\t\r\na_1_1\t4,0\r\n', "utf-16")
    assert [one.item.gold for one in claire.read_labelled(data_file, scores=scores)] == [
        (4, 3),
        (2.5,),
    ]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("42_1\tNEUTRAL\n", "no row for 2 of the fillers, such as “a_1_1”"),
        ("42_1\tMAYBE\n", "Row 1: “MAYBE” is not IMPLAUSIBLE"),
        ("42_1\tNEUTRAL\n42_1\tPLAUSIBLE\n", "Row 2: “42_1” has another value"),
    ],
)
def test_labels_that_do_not_fit_are_refused(data_file, tmp_path, rows, cause):
    (tmp_path / "labels.tsv").write_text(rows)
    with pytest.raises(InputError, match=cause):
        claire.read_labelled(data_file, labels=tmp_path / "labels.tsv")


@pytest.mark.parametrize(("split", "count"), [("train", 3995), ("dev", 500)])
def test_claire_reads_whole_and_the_same_once_a_spreadsheet_has_saved_it(claire_dir, split, count):
    path = claire_dir / f"{split}_data.tsv"
    assert len(claire.read_labelled(path)) == count
    rows = [line.split("\t") for line in path.read_text("utf-8").splitlines()]
    buffer = io.StringIO()
    csv.writer(buffer, dialect="excel-tab").writerows(rows)
    items = read_items(path)
    assert [item.following for item in items] == [row[6].strip() for row in rows[1:]]
    assert read_items(buffer.getvalue().encode()) == items
