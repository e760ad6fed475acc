"""Items as other tools head and write them, and the columns that have no role."""

import gzip
import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest

from clozeplaus.errors import InputError
from clozeplaus.formats import item_columns
from clozeplaus.formats.items import read_items
from clozeplaus.formats.options import Question, ReadOptions
from clozeplaus.formats.tables import file_columns
from clozeplaus.formats.text_tables import MAX_CELLS, MAX_JSON_CONTAINERS, MAX_LINE_LENGTH
from clozeplaus.items import Item
from tests.formats.reading import read, texts, workbook

BIKE = ("Pump up the ______.", ("tire", "chain", "bell"))


def only(found):
    [item] = found.items
    return item.sentence, item.fillers


@pytest.mark.parametrize(
    "header",
    [
        "question,option A,option B,option C",
        "Stem,a),b),c)",
        "sentence,choice_1,choice_2,choice_3",
        "sentence,target,distractor1,distractor2",
        "Input.sentence,Input.filler1,Input.filler2,Input.filler3",
    ],
)
@pytest.mark.parametrize("blank", ["___", "_", "BLANK", "<blank>"])
def test_other_headings_and_blanks(header, blank):
    assert only(read(f"{header}\nPump up the {blank}.,tire,chain,bell")) == BIKE


@pytest.mark.parametrize(
    "record",
    [
        {"choices": ["tire", "chain", "bell"], "target": "tire"},
        {"choices": {"text": ["tire", "chain", "bell"], "label": ["A", "B", "C"]}},
        {"answer": "tire", "distractors": ["chain", "bell"]},
        {"distractor2": "bell", "distractor1": "chain", "correct_answer": "tire"},
    ],
)
def test_multiple_choice_records(record):
    assert only(read(json.dumps({"question": "Pump up the _.", **record}))) == BIKE


def test_our_headings_and_blanks_come_first():
    found = read("question,sentence,filler1,b,target\nWhy?,Fill in BLANK _ ___.,it,x,y")
    assert only(found) == ("Fill in BLANK _ ______.", ("it",))
    assert "not used: “question”, “b”, “target”." in found.notes[0]


@pytest.mark.parametrize(
    "cell",
    [
        str(np.array(BIKE[1])),
        repr(np.array(BIKE[1])),
        str(list(np.array(BIKE[1]))),
        "['tire' 'chain'\n 'bell']",
        "[tire, chain, bell]",
        "('tire', 'chain', 'bell')",
        "(tire, chain, bell)",
        "{'tire', 'chain', 'bell'}",
        'c("tire", "chain", "bell", NA)',
    ],
)
def test_lists_from_numpy_python_and_r(cell):
    frame = pd.DataFrame({"sentence": [BIKE[0]], "fillers": [cell], "gold": ["[4.5 1.  2. ]"]})
    found = read(frame.to_csv())
    assert (only(found), found.items[0].gold) == (BIKE, (4.5, 1, 2))


@pytest.mark.parametrize(
    ("cell", "fillers"),
    [
        ("(sea) salt, pepper (black)", ("(sea) salt", "pepper (black)")),
        ("(none)", ("(none)",)),
        ("[men's, women's]", ("men's", "women's")),
    ],
)
def test_brackets_and_apostrophes_that_are_text(cell, fillers):
    assert only(read(f"sentence;fillers\n___;{cell}"))[1] == fillers


READ = {
    "r-missing.csv": [
        ("Pump up the ___.", "tire", "chain"),
        ("Pour the water over the ___.", "leaves", "stove", "tea bag"),
    ],
    '"sentence"\t"filler1"\t"filler2"\n"1"\t"Add ___."\t"NA"\tNA\n': [("Add ___.", "NA")],
    'sentence,filler1,filler2,filler3\nAdd ___.,a,NA,NA\nMix ___.,NA,a,"NA"': [
        ("Add ___.", "a"),
        ("Mix ___.", "NA", "a", "NA"),
    ],
    '{"sentence": "Add ___.", "filler1": "a", "filler2": "NA"}': [("Add ___.", "a", "NA")],
    "thousands.csv": [("Add ___ of flour.", "1,000 g")],
    "sentence;fillers\nA ___;1,000 g, 1,5 kg,2 g\nB ___;1,2,3\nC ___;[1,500, 2,500]": [
        ("A ___", "1,000 g", "1,5 kg", "2 g"),
        ("B ___", "1", "2", "3"),
        ("C ___", "1,500", "2,500"),
    ],
    "filler-flag.csv": [("Pour the water over the ___.", "leaves"), ("Pump up the ___.", "tire")],
    "sentence,option1,option2,filler\nAdd ___.,a,b,filler": [("Add ___.", "a", "b")],
    "sentence,filler\nSay ___.,yes\nSet ___.,no": [("Say ___.", "yes"), ("Set ___.", "no")],
    "sentence,filler\nSet ___.,true\nSet ___.,false": [("Set ___.", "true", "false")],
    "sentence,masked sentence,filler\nAdd salt.,Add ___.,salt": [("Add ___.", "salt")],
    "sentence,text,filler\n1,Add ___.,salt\n2,Mix ___.,it": [
        ("Add ___.", "salt"),
        ("Mix ___.", "it"),
    ],
    "sentence,filler,answer\nAdd ___.,oil,salt\nAdd ___.,salt,salt": [("Add ___.", "oil", "salt")],
    "sentence,option1,option2,answer\nAdd ___.,oil,salt,2": [("Add ___.", "oil", "salt")],
    "sentence,filler1,option1,option2\nAdd ___.,salt,Yes,No": [("Add ___.", "salt")],
    "id,item,sentence,filler\n1,7,Add ___.,oil\n2,7,Add ___.,salt": [("Add ___.", "oil", "salt")],
    '{"text": "Add ___.", "filler": "oil"}\n{"sentence": "Mix ___.", "filler": "it"}': [
        ("Add ___.", "oil"),
        ("Mix ___.", "it"),
    ],
}


@pytest.mark.parametrize("source", READ)
def test_the_cells_settle_what_the_headings_leave_open(source):
    assert texts(read(source)) == READ[source]


@pytest.mark.parametrize(
    ("source", "flag"),
    [
        ("sentence,text,filler\nMix ___.,Add ___.,salt", "sentence=text"),
        ("sentence,filler,target\nAdd ___.,oil,salt", "filler=target"),
        ("sentence,question,filler\nMix ___.,Add ___.,salt", "sentence=question"),
        ("sentence,target,word\nAdd ___.,oil,salt", "filler=word"),
        ("sentence,filler,candidate\nAdd ___.,oil,salt", "filler=candidate"),
        ("sentence,answer,word\nAdd ___.,oil,salt", "filler=word"),
        (
            "sentence,choice1,choice2,target\nAdd ___.,oil,egg,salt",
            "keep=choice1 --column keep=choice2",
        ),
        ("sentence,filler,best\nAdd ___.,FALSE,salt", "filler=HEADING"),
    ],
)
def test_two_readings_are_asked_about_and_an_offered_flag_settles_it(source, flag):
    with pytest.raises(Question, match=f"--column {flag}`"):
        read(source)
    columns = flag.replace("HEADING", "best").split(" --column ")
    assert texts(read(source, *columns)) == [("Add ___.", "salt")]


def test_a_questions_answer_is_no_filler_and_a_number_no_context():
    with pytest.raises(InputError, match="no column “filler”"):
        read("sentence,question,answer\nHe stirred the ___.,Did he stir?,Yes")
    assert read("sentence,filler,before\nAdd ___.,salt,3").items[0].previous == ""


def test_a_gzipped_table_is_read():
    assert texts(read(gzip.compress(b"sentence,filler\nAdd ___.,salt"))) == [("Add ___.", "salt")]


def test_rs_na_is_no_title_and_can_be_empty_anywhere():
    assert [item.title for item in read("r-missing.csv").items] == ["", "How to Make Tea"]
    found = read("sentence,filler1,filler2,gold1,gold2,title\n___,NA,b,NA,NA,NA", na_empty=True)
    assert found.items == [Item("______", ("b",), id="1")]


def test_a_refusal_quotes_the_header_and_a_hint_is_for_misspellings_only():
    with pytest.raises(InputError, match="seem to be “item”, “lead_in”"):
        read("wrong-header.tsv")
    assert len(read("hint.csv").notes) == 1


def test_an_extra_cell_has_a_limit_also_if_it_is_a_list():
    record = {"sentence": "___", "fillers": ["a"], "vector": [0.25] * 10_000}
    with pytest.raises(InputError, match=r"column “vector”: The cell has .*ignore=vector"):
        read(json.dumps(record))
    assert read(json.dumps(record), "ignore=vector").items[0].columns == ()


def test_unused_columns_are_named_and_kept():
    found = read("sentence,filler1,filer2,Context,note,note\n___,a,b,,x,y")
    assert found.items[0].columns == (("filer2", "b"), ("note", "x"), ("note (2)", "y"))
    assert "not used: “filer2”, “Context”, “note”, “note (2)”" in found.notes[0]
    assert "“filer2” means “filler2”" in found.notes[1]


def test_a_table_of_ratings_keeps_only_the_columns_about_its_items():
    rows = ["A,1,Add ___.,a,5,x,30", "B,1,Add ___.,a,4,x,30", "A,2,Mix ___.,a,1,y,30"]
    found = read("\n".join(["subject,id,sentence,filler,score,list,age", *rows]))
    assert [item.columns for item in found.items] == [(("list", "x"),), (("list", "y"),)]
    assert "not used or kept: “age”" in found.notes[1]
    assert read("subject,sentence,filler\nbiology,___,a").items[0].columns_of(0)["subject"]


def test_a_column_that_differs_by_filler_is_kept_by_filler():
    [item] = read("id,sentence,filler,list,condition\n1,___,a,A,good\n1,,b,,bad").items
    assert [item.columns_of(at) for at in (0, 1)] == [
        {"list": "A", "condition": "good"},
        {"list": "A", "condition": "bad"},
    ]


def test_any_column_can_be_assigned_by_hand():
    content = "Satz;text;filler1;zwei;drei;Liste\nPump up the ___.;x;tire;chain;bell;A"
    found = read(
        content, "sentence=satz", "filler=zwei", "filler=drei", "ignore=text", "keep=Liste"
    )
    assert (only(found), found.notes) == (BIKE, [])
    assert found.items[0].columns == (("Liste", "A"),)


@pytest.mark.parametrize(
    ("assigned", "cause"),
    [
        (["sentence"], "Write ROLE=HEADING"),
        (["colour=x"], "no role “colour”"),
        (["title=z"], "no column “z”"),
        (["title=x", "title=y"], "both given the role “title”"),
    ],
)
def test_a_bad_assignment_names_its_cause(assigned, cause):
    with pytest.raises(InputError, match=cause):
        read("sentence,filler1,x,y\n___,a,b,c", *assigned)


def test_unknown_headings_are_quoted_one_by_one_and_can_be_previewed():
    content = b"My survey\nTimestamp,Name,Q1,title\nnoon,Ann,4,Tea\n"
    with pytest.raises(InputError, match="“Timestamp”, “Name”, “Q1”, “Q2”"):
        read_items(content.replace(b"title", b"Q2"))
    columns = file_columns(content, "", item_columns.schema(ReadOptions()))
    assert [(one.heading, role, one.cells) for one, role in columns[2:]] == [
        ("Q1", "", ["4"]),
        ("title", "title", ["Tea"]),
    ]


def _one_long_row():
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook([["sentence", "filler1"]]))) as plain:
        parts = {name: plain.read(name) for name in plain.namelist()}
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as book:
        for name, xml in parts.items():
            book.writestr(name, xml.replace(b"</row>", b"<c/>" * 1_000_000 + b"</row>"))
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"[" + b"{}," * MAX_JSON_CONTAINERS + b"{}]", "objects and lists"),
        (lambda: b"sentence,filler1\n" + b"," * MAX_CELLS, "cells"),
        (lambda: b"sentence,filler1\n" + b"," * (MAX_LINE_LENGTH + 1), "in one line"),
        (lambda: b'{"a": [' + b"1," * MAX_LINE_LENGTH + b"1]}", "in one record"),
        (_one_long_row, "cells in one row"),
    ],
)
def test_a_file_that_would_exhaust_memory_is_refused_before_it_is_parsed(make, cause):
    with pytest.raises(InputError, match=cause):
        read_items(make())
