from datetime import UTC, datetime

import pytest

from clozeplaus.errors import InputError
from clozeplaus.formats.ratings import RatingRow, read_rating_file
from clozeplaus.formats.rows import Mention
from clozeplaus.formats.writing import write_table
from tests.formats.reading import workbook

NOON = datetime(2026, 1, 31, 12, tzinfo=UTC)


def read_ratings(content):
    return read_rating_file(content).rows


@pytest.mark.parametrize("rating", ["4", "4.0", "4,0", " 4 ", "4.00E+00", "４．０"])
def test_ratings_in_any_spelling(rating):
    content = f"Week 1\n\nRating;Annotator;Item ID;Filler;Note\n{rating};NA;007;None;x\n"
    assert read_ratings(content.encode()) == [
        RatingRow("NA", Mention("007", filler="None"), 4, row=4)
    ]


@pytest.mark.parametrize(
    "rating", ["0", "6", "3.5", "inf", "good", "-1", "1,000e9", "3-4", "4 or 5"]
)
def test_anything_else_is_no_rating(rating):
    with pytest.raises(InputError, match="Row 2, column “rating”"):
        read_ratings(f"rater;item;filler;rating\na;1;salt;{rating}".encode())


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".jsonl"])
def test_an_export_reads_back(suffix):
    rating = {"rater": "@ann", "item": "-1", "filler": "=salt", "rating": 5, "time": NOON}
    rating |= {"blind": False, "excluded": True, "reason": "too fast"}
    [row] = read_ratings(write_table([rating, {"item": "2", "filler": "unrated"}], suffix))
    about = Mention(rating.pop("item"), filler=rating.pop("filler"))
    assert row == RatingRow(**rating, about=about, row=row.row)


@pytest.mark.parametrize("time", [datetime(2026, 1, 31, 12), "2026/01/31 13:00+01:00"])
def test_times_become_utc(time):
    rows = [["rater", "item", "filler", "rating", "time"], ["a", 1, "salt", 4.0, time]]
    assert read_ratings(workbook(rows))[0].time == NOON


def test_all_faults_come_at_once():
    content = b"rater,item,filler,rating,time,blind\n,1,a,4,01/02/2026,maybe\nb,1,a,4,0,yes,x\n"
    with pytest.raises(InputError) as caught:
        read_ratings(content)
    assert [line.split(":")[0] for line in str(caught.value).splitlines()[1:]] == [
        "Row 2, column “rater”",
        "Row 2, column “time”",
        "Row 2, column “blind”",
        "Row 3",
    ]
