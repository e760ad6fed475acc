"""Ratings as other tools write them, matched to a real study's items."""

import io
import zipfile
from functools import cache

import pytest

from clozeplaus.errors import InputError
from clozeplaus.formats.options import Question, ReadOptions, parse_columns
from clozeplaus.formats.ratings import read_rating_file
from clozeplaus.studies import manage
from clozeplaus.studies.matching import Matcher
from clozeplaus.studies.transfer import items
from tests.formats.reading import content

TEA, BIKE = "Pour the water over the ___.", "Pump up the ___."
FORM = {
    ("3/18/2026 18:42:01", "tire"): 5,
    ("3/18/2026 18:42:01", "bell"): 1,
    ("3/18/2026 18:45:11", "tire"): 4,
    ("3/18/2026 18:45:11", "bell"): 2,
}
A = {("A", "leaves"): 5, ("A", "stove"): 1}
LONG = "A,tea,leaves,5,{}\nA,tea,stove,1,{}"


def zipped(name):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("My survey.csv", content(name))
        archive.writestr("__MACOSX/._My survey.csv", b"\0")
    return buffer.getvalue()


READ = {
    "qualtrics-row-order.csv": {("R_a", "stove"): 1, ("R_a", "leaves"): 5},
    "qualtrics-test-rows.csv": {("R_a", "leaves"): 5},
    zipped("qualtrics-test-rows.csv"): {("R_a", "leaves"): 5},
    "rejected-work.csv": {("W1", "leaves"): 5},
    "forms-anonymous.csv": FORM,
    "forms-anonymous.xlsx": {
        (who.replace("3/18/2026", "2026-03-18"), filler): value
        for (who, filler), value in FORM.items()
    },
    "pcibex-results.csv": {("p1", "tire"): 5},
    # Qualtrics: numeric codes, timing, display order, and a choice whose number skips
    "ResponseId,Status,Progress,tea_1,tea_7,T_First Click,tea_DO\n"
    "Response ID,Response Type,Progress,Rate - leaves,Rate - stove,Timing,Rate - Display Order\n"
    "A,0,100,5,1,2,1\nB,1,100,3,3,2,1\nC,2,100,3,3,2,1\nD,9,100,3,3,2,1": A,
    'ResponseId,Q1,Q2\nResponse ID,"How plausible is “leaves” here? Pour the water over the ___.",'
    '"Rate this: Pour the water over the stove. (1 = very implausible, 5 = good)"\nA,5,1': A,
    # The same question in two blocks, of which each rater saw one
    "Name,tea:leaves,tea:stove,tea:leaves\nA,,1,5": A,
    # Microsoft Forms
    "ID,Start time,Completion time,Email,Name,Pump up the tire.,Points - Pump up the tire.\n"
    "1,3/18/26 9:00:00,x,anonymous,,5,0\n2,3/18/26 9:00:00,x,anonymous,,4,0": {
        ("3/18/26 9:00:00", "tire"): 5,
        ("3/18/26 9:00:00 (2)", "tire"): 4,
    },
    # A practice item that the study does not have
    f"Name,{TEA} [leaves],{TEA} [stove],Kick the ___. [tire]\nA,5,1,2": A,
    # Prolific
    "Participant id,Status,Age,tea:leaves,tea:stove\nA,APPROVED,3,5,1\nB,RETURNED,3,2,": A,
    # Label Studio's CSV and JSON-MIN
    "id,annotation_id,annotator,sentence,filler,rating\n41,1,A,Pump up the ___.,tire,"
    '"[{""rating"": 5}]"': {("A", "tire"): 5},
    '[{"id": 41, "annotation_id": 1, "annotator": "A", "text": "Pump up the tire.", '
    '"rating": [{"rating": 5}]}]': {("A", "tire"): 5},
    # Columns that only look like a second reading
    "rater,item,filler,response,score\n" + LONG.format(4.71, 1.2): A,
    "rater,item,filler,score,plausibility\n" + LONG.format("Plausible", "Implausible"): A,
    "rater,item,filler,value,label\n" + LONG.format("Very plausible", "Very implausible"): A,
    "rater,item,target,rating,filler\n" + LONG.format("FALSE", "TRUE"): A,
    "rater,item,filler,rating,title\n" + LONG.format("Week 1", "Week 1"): A,
    "worker,item_id,filler,rating,text\n" + LONG.format("Rate it", "Rate it"): A,
    "WorkerId,Input.item,Input.filler,Answer.score,Input.rating\n" + LONG.format(2, 2): A,
    "worker,item,filler,rating,participant\n" + LONG.format(7, 7): {
        ("7", "leaves"): 5,
        ("7", "stove"): 1,
    },
    "rater,item,filler,rating (1-5)\nA,tea,leaves,5\nA,tea,stove,1": A,
    # Other ways for a question to name its filler
    "ResponseId,tea_1,tea_2\nResponse ID,Plausible?-stove,Plausible? – leaves\nA,1,5": A,
    "ResponseId,tea_1,tea_2\nResponse ID,Rate - <b>stove</b>,Is “leaves” fine?&nbsp;\nA,1,5": A,
    "Name,Item 1 - Do not rush. Pour the water over the leaves.,tea_3\nA,5,1": A,
    f"ResponseId,tea_1,tea_2\nResponse ID,{TEA} stove,{TEA} (leaves)\nA,1,5": A,
    # Ibex, whose item numbers are its own
    "# Columns below this comment are as follows:\n# 1. MD5 hash of participant's IP address.\n"
    "# 2. Item number.\n# 3. Sentence.\n# 4. Answer.\nab,1,Pump up the tire.,5": {
        ("ab", "tire"): 5
    },
    # SurveyMonkey
    f"Respondent ID,Collector ID,{TEA},,Pump up the tire.\n,,leaves,stove,Response\nA,3,5,1,": A,
    # Mechanical Turk, with several sentences in a task
    "WorkerId,Input.sentence1,Input.sentence2,Answer.rating1,Answer.rating2\n"
    "A,Pour the water over the leaves.,Pour the water over the stove.,5,1": A,
    "WorkerId,Input.item_1,Input.filler_1,Input.item_2,Input.filler_2,Answer.rating_1,"
    "Answer.rating_2\nA,tea,leaves,bike,bell,5,1": {("A", "leaves"): 5, ("A", "bell"): 1},
    # Other marks of a row that does not count
    **{
        f"WorkerId,{heading},tea:leaves,tea:stove\nA,{good},5,1\nB,{bad},3,3": A
        for heading, good, bad in [
            ("Response Type", "IP Address", "Survey Preview"),
            ("status", "complete", "test"),
            ("RejectionTime", "NA", "Mon Mar 16"),
            ("rejected", "FALSE", "TRUE"),
            ("is_test", "0", "1"),
            ("_tainted", "false", "true"),
        ]
    },
    "rater,item,filler,rating\nA,tea,leaves,5 - plausible\nA,tea,stove,1 (makes no sense)": A,
}

REFUSED = {
    "reversed-labels.csv": "Row 2.*“very plausible” is the study’s 5.*\nRow 3",
    "rater,item,filler,rating\nA,tea,leaves,1 - very likely": "5 is the most plausible",
    "rater,item,filler,rating\nA,tea,leaves,Very plausible (4)": "is the study’s 5",
    "Name,Pump up the tire. (1 = very plausible)\nA,1": "A question says “1 = very plausible”",
    "rater,item,filler,rating\nA,tea,leaves,4 - somewhat implausible": "5 is the most plausible",
    "rater,item,filler,rating,rating_label\nA,tea,leaves,1,very plausible": "is the study’s 5",
    "rater,item,filler,rating (1 = very plausible)\nA,tea,leaves,1": "A question says",
    "Name,Pump up the tire. From 1 (very plausible) to 5 (odd)\nA,1": "A question says",
    "Pump up the tire.,Pump up the bell.\n5,1": "no column “rater”\\.",
    '{"rater": "A", "about": {"item": "tea"}, "rating": 5}': "Nested values.*export it as CSV",
    "labelstudio.json": "Label Studio.*export the project as CSV",
    "id,item,filler,rating\n1,tea,leaves,5": "no column “rater”",
    "ResponseId,Status,tea:leaves\nR,Spam,5": "no row with ratings.*marked “Spam”",
}

# With the answer that gives A's ratings.
ASKED = {
    "rater,item,filler,response,score\n" + LONG.format(2, 2): "rating=response",
    "worker,item,filler,rating,subject\n" + LONG.format("x", "y"): "rater=worker",
    "rater,item,target,rating,word\n" + LONG.format("stove", "leaves"): "filler=target",
    "Name,tea:leaves,tea:stove,tea:leaves\nA,5,1,2": "ignore=tea:leaves (2)",
    "ResponseId,tea:leaves,tea:tea bag\nResponse ID,,Rate - stove\nA,5,1": "tea:stove=tea:tea bag",
    "ResponseId,tea_1,tea_2\nResponse ID,,Rate - oven\nA,5,1": "tea:stove=tea_2",
    "ResponseId,tea_1,tea_2\nResponse ID,,Does stove fit?\nA,5,1": "tea:stove=tea_2",
    "ResponseId,tea_1,tea_3\nResponse ID,,Never pour the ___. - stove\nA,5,1": "tea:stove=tea_3",
    f"ResponseId,tea_1,tea_2\nResponse ID,,{TEA} Does stove fit?\nA,5,1": "tea:stove=tea_2",
    f"Name,tea_1,{TEA}\nA,5,1": f"tea:stove={TEA}",
}
NUMBERS = "ResponseId,Progress,Q1_1,Q1_2,Q1_3,Q2_1,Q2_2,Q2_3,Q9\n{}A,100,5,,1,4,3,2,2"


@cache
def matcher():
    """Once, as making a study is slow and a matcher needs its database no longer."""
    study = manage.create("pilot")
    items.apply(items.plan(study, items.read(study, content("study-items.csv"))), items.Choices())
    return Matcher(study)


@pytest.fixture
def ratings():
    def ratings(source, *columns, **options):
        options = ReadOptions(parse_columns(columns), **options)
        found = read_rating_file(content(source), "", options, matcher())
        ratings.notes = found.notes
        fillers = [matcher().locate(row.about)[0].filler for row in found.rows]
        return {
            (one.rater, filler): one.rating for one, filler in zip(found.rows, fillers, strict=True)
        }

    return ratings


@pytest.mark.parametrize("source", READ, ids=range(len(READ)))
def test_read(ratings, source):
    assert ratings(source) == READ[source]


@pytest.mark.parametrize("source", REFUSED)
def test_refused(ratings, source):
    with pytest.raises(InputError, match=REFUSED[source]):
        ratings(source)


@pytest.mark.parametrize("source", ASKED)
def test_two_readings_are_asked_about_and_an_offered_flag_settles_it(ratings, source):
    with pytest.raises(Question) as caught:
        ratings(source)
    assert ASKED[source] in str(caught.value)
    assert ratings(source, ASKED[source]) == A


def test_those_left_out_are_named(ratings):
    ratings("rejected-work.csv")
    assert ratings.notes[0] == "Left out, as marked “Rejected”: 1 row of “W2”."


@pytest.mark.parametrize(
    "source",
    [
        "rater,excluded,tea:leaves\nA,no,5\nB,yes,1",
        "rater,item,filler,rating,exclude\nA,tea,leaves,5,0\nB,tea,leaves,1,1",
    ],
)
def test_a_row_may_be_marked_as_excluded(source):
    found = read_rating_file(source.encode(), study=matcher())
    assert [row.excluded for row in found.rows] == [False, True]


def test_a_forms_time_can_be_assigned_as_the_rater(ratings):
    assert ratings("forms-anonymous.xlsx", "rater=Timestamp") == READ["forms-anonymous.xlsx"]


def test_columns_in_the_items_order_need_one_choice(ratings):
    with pytest.raises(Question, match="--in-order"):
        ratings(NUMBERS.format(""))
    assert ratings(NUMBERS.format(""), in_order=True) == A | {
        ("A", "tire"): 4,
        ("A", "chain"): 3,
        ("A", "bell"): 2,
    }
    with pytest.raises(InputError, match="do not follow the order"):
        ratings(NUMBERS.format("Response ID,,Rate - stove\n"), in_order=True)
    with pytest.raises(InputError, match="6 fillers, but the file has 2 columns"):
        ratings("Name,Q1,Q2\nA,1,2", in_order=True)
