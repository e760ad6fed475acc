"""`score_many`, `predict` and `open_study`, with real models that need no download."""

import json

import numpy as np
import pandas as pd
import pytest

import clozeplaus
from clozeplaus import scoring
from clozeplaus.batches import parts, run
from clozeplaus.errors import InputError
from clozeplaus.models import fitted
from clozeplaus.store.db import database
from clozeplaus.studies import manage, model_choice
from clozeplaus.studies.transfer.scores import add as add_scores
from tests import tiny
from tests.store import making

MODELS = ["tfidf-nb", "tfidf-chars-nb"]
BAKE, BRUSH = "Bake the ___.", "Wake up. Brush your ___ twice a day."
ITEMS = [one.item for one in tiny.labelled(5 * parts.PART_ITEMS, seed=3)]

pytestmark = pytest.mark.filterwarnings("ignore:These columns are not used")


def many(items, models=MODELS, **options):
    return clozeplaus.score_many(items, models, progress=False, **options)


def test_rows_of_one_filler_keep_their_order_index_and_types():
    given = pd.DataFrame(
        {
            "sentence": [BAKE, BRUSH, BAKE],
            "filler": ["cake", "teeth", "None"],
            "seen": pd.to_datetime(["2026-01-01", None, "2026-01-03"]),
            "score": [5, 4, 1],
            7: [{"any": "thing"}, None, 0.5],
        },
        index=["c", "a", "b"],
    )
    with pytest.warns(UserWarning) as said:
        table = many(given)
    unused, lowered, renamed = (str(one.message) for one in said)
    assert "not used: “seen”" in unused
    assert "read “None” as “none”" in lowered
    assert "yours is kept as “score_input”" in renamed
    assert {one.filename for one in said} == {__file__}
    pd.testing.assert_frame_equal(table.iloc[:, :5], given.rename(columns={"score": "score_input"}))
    for _, row in table.iterrows():
        [alone] = clozeplaus.score(row["sentence"], [row["filler"]], MODELS).fillers
        assert (row["score"], row["verdict"]) == (pytest.approx(alone.score), alone.verdict)
        assert row["tfidf-nb"] == pytest.approx(alone.models["tfidf-nb"].score)
        assert row["tfidf-nb_raw"] == pytest.approx(alone.models["tfidf-nb"].raw)


@pytest.mark.parametrize(
    "carried",
    [
        {"id": [1, 1, 1], "item": [2, 2, 2]},
        {"gold": ["cake", "teeth", "cake"]},
        {"gold": [0.5, None, 900]},
        {"subject": ["s1", "s1", "s2"], "rating": [1, 2, 3]},
    ],
    ids=str,
)
@pytest.mark.parametrize("heading", ["filler", "fillers"])
def test_every_row_is_scored_whatever_its_other_columns_hold(carried, heading):
    texts = {"sentence": [BAKE, BRUSH, BAKE], heading: ["cake", "teeth", "cake"]}
    given = pd.DataFrame(texts | carried)
    table = many(given)
    pd.testing.assert_frame_equal(table[given.columns], given)
    alone = [
        clozeplaus.score(text, [filler], MODELS).fillers[0].score
        for text, filler in zip(*texts.values(), strict=True)
    ]
    assert table["score"].tolist() == pytest.approx(alone)


def test_a_row_may_leave_its_text_to_an_earlier_one_with_its_id():
    rows = pd.DataFrame({"id": [1, 2, 1], "filler": ["cake", "teeth", "car"]})
    whole = many(rows.assign(sentence=[BAKE, BRUSH, BAKE], title=["Car care", "", "Car care"]))
    for sentence in (BAKE, None):
        short = many(rows.assign(sentence=[BAKE, BRUSH, sentence], title=["Car care", "", ""]))
        assert short["score"].equals(whole["score"])


def test_rows_of_one_text_are_ranked_together_however_many(tiny_checkpoint):
    pll = f"pll:{tiny_checkpoint('bert')}"
    words = ["cake", "car", "moon", "bake", "the"]
    fillers = [f"{first} {second}" for first in words for second in words]
    rows = [{"sentence": BAKE, "filler": one} for one in fillers * 2]
    table = many([{"sentence": BRUSH, "filler": "car"}, *rows], [pll])
    raw, rank = table[f"{pll}_raw"].tolist(), table[f"{pll}_rank"].tolist()
    ranks = [1 + sum(other > one for other in raw[1:26]) for one in raw[1:26]]
    assert rank == [1, *ranks, *ranks]


def test_advice_names_arguments_and_not_flags():
    given = pd.DataFrame({"Cue": ["Bake the"], "A1": ["cake"], "A2": ["car"]})
    with pytest.raises(InputError, match=r'columns=\{"sentence": "HEADING"\}'):
        many(given)
    columns = {"sentence": "Cue", "filler": ["A1", "A2"]}
    with pytest.raises(InputError, match="last_word=True"):
        many(given, columns=columns)
    assert many(given, columns=columns, last_word=True)["filler"].tolist() == ["cake", "car"]
    with pytest.raises(InputError, match="as roles and headings"):
        many(given, columns=["Cue"])


def test_pairs_are_scored_by_their_differing_words_whatever_their_layout():
    good, bad = "Bake the cake.", "Bake the car."
    alone = [one.score for one in clozeplaus.score(BAKE, ["cake", "car"], MODELS).fillers]
    long = pd.DataFrame({"item": [1, 1, 1], "sentence": [bad, good, bad], "mean": [8, 95, 8]})
    with pytest.raises(InputError, match="pairs=True"):
        many(long)
    table = many(long, pairs=True)
    assert table["filler"].tolist() == ["car", "cake", "car"]
    assert table["score"].tolist() == pytest.approx([alone[1], *alone])
    table = many([{"sentence_good": good, "sentence_bad": bad}], pairs=True)
    assert table["condition"].tolist() == ["good", "bad"]
    assert table["score"].tolist() == pytest.approx(alone)


def test_a_single_models_table_has_its_own_scores():
    table = many([{"text": "Peel the ___.", "fillers": ["apple", "brick"]}], ["tfidf-nb"])
    assert table["score"].tolist() == table["tfidf-nb"].tolist()
    assert table["verdict"].tolist() == table["tfidf-nb_verdict"].tolist()


def test_records_a_frame_and_a_file_give_the_same_table(tmp_path, cli):
    records = [
        {"Stem": BAKE, "fillers": np.array(["cake", "car"]), "list": "A"},
        {"Stem": BRUSH, "fillers": ("teeth", 10), "list": "=B"},
    ]
    file, out = tmp_path / "items.csv", tmp_path / "table.jsonl"
    file.write_text(f"Stem,fillers,list\n{BAKE},cake|car,A\n{BRUSH},teeth|10,=B\n")
    tables = [many(one).drop(columns="fillers") for one in (records, pd.DataFrame(records), file)]
    assert tables[0]["filler"].tolist() == ["cake", "car", "teeth", "10"]
    assert tables[0]["list"].tolist() == ["A", "A", "=B", "=B"]
    assert all(table.equals(tables[0]) for table in tables)

    ran = cli("predict", file, "--table", out, "--model", MODELS[0], "--model", MODELS[1])
    assert "not used: “list”" in ran.stderr
    assert list(map(json.loads, out.read_text().splitlines())) == many(file).to_dict("records")


def test_a_model_with_no_head_has_raw_values_and_ranks(tiny_checkpoint):
    pll = f"pll:{tiny_checkpoint('bert')}"
    table = many([{"text": BAKE, "fillers": ["cake", "car"]}], [pll])
    assert table[["score", "verdict"]].isna().all(axis=None)
    assert table.sort_values(f"{pll}_raw")[f"{pll}_rank"].tolist() == [2, 1]


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ([BAKE], "list of records"),
        ({"sentence": BAKE}, "list of records"),
        (None, "list of records"),
        ([{"sentence": BAKE, "fillers": ["a"]}, {"sentence": "No gap.", "fillers": ["a"]}], "2, "),
        (pd.DataFrame([[BAKE, "a", "b"]], columns=["sentence", "filler", "filler"]), "Two columns"),
        ("missing.csv", "Cannot read missing.csv"),
    ],
)
def test_bad_input_gets_our_own_error(given, words):
    with pytest.raises(InputError, match=words):
        many(given)


def test_progress_takes_one_line(capsys):
    clozeplaus.score_many([{"text": BAKE, "fillers": ["cake"]}], MODELS)
    [line] = capsys.readouterr().err.rstrip("\n").split("\n")
    assert line.rpartition("\r")[2].startswith("Scoring items: 100%")


def test_no_items_give_an_empty_table():
    assert list(many([]).columns) == ["filler", "score", "verdict", "notes"]


def interrupt_at_60_percent():
    def progress(label, done, total):
        if label == run.LABEL and done >= 0.6 * total:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), run.scored(ITEMS, MODELS, progress=progress):
        pass


@pytest.fixture
def asked(monkeypatch):
    items, score_items = [], scoring.score_items

    def counting(batch, *arguments, **options):
        items.extend(batch)
        return score_items(batch, *arguments, **options)

    monkeypatch.setattr(scoring, "score_items", counting)
    return items


def test_an_interrupted_job_goes_on_and_then_leaves_nothing_behind(asked, home):
    interrupt_at_60_percent()
    said = []
    with run.scored(ITEMS, MODELS, warn=said.append) as resumed:
        assert asked == ITEMS
        assert said[0] == "Resuming: 48 of 80 items were scored by an earlier run."
    assert not list((home / "unfinished").iterdir())
    with run.scored(ITEMS, MODELS) as whole:
        assert resumed == whole


def test_kept_work_is_not_used_once_it_is_damaged_or_a_model_has_changed(asked, home):
    interrupt_at_60_percent()
    next((home / "unfinished").iterdir()).write_text("[{")
    interrupt_at_60_percent()
    assert len(asked) == 48 + 16
    (home / "models").mkdir()
    refitted = (fitted.SHIPPED / "tfidf-chars-nb.json").read_bytes()
    (home / "models" / "tfidf-nb.json").write_bytes(refitted)
    interrupt_at_60_percent()
    assert len(asked) == 48 + 16 + 48


def test_predict_warns_of_keys_that_the_organisers_reject(cli, tmp_path):
    file = tmp_path / "items.csv"
    header = ",".join(["id", "sentence", *(f"filler{n}" for n in range(1, 7))])
    file.write_text(f"{header}\ntea,{BAKE},a\n2,{BAKE},a,b,c,d,e,f\n3,{BAKE},a,,c\n4,{BAKE},a,b\n")
    ran = cli("predict", file, "--out", tmp_path, "--model", "tfidf-nb")
    whole, sixth, gap = ran.stderr.splitlines()[:3]
    assert whole.endswith("not a whole number. Items affected: 1, such as “tea”.")
    assert sixth.endswith("above 5. Items affected: 1, such as “2”.")
    assert "empty cell" in gap
    assert gap.endswith("Items affected: 1, such as “3”.")
    assert len((tmp_path / "labels.tsv").read_text().splitlines()) == 11


def test_a_study_opens_as_frames_and_a_report(cli):
    making.study(6)
    model_choice.choose(manage.find(making.STUDY), ["tfidf-nb"])
    given = dict(zip(making.FILLERS, (5, 3, 1), strict=True))
    making.rate(making.rater("first"), value=lambda turn: given[turn.filler])
    losses = "".join(f"{item}_{place}\t{place}\n" for item in range(6) for place in (1, 2, 3))
    add_scores(manage.find(making.STUDY), "mine", losses.encode(), lower_is_better=True)

    study = clozeplaus.open_study("pilot")
    ratings, report = study.ratings(), study.report()
    assert len(ratings) == 18
    assert ratings["rating"].equals(ratings["filler"].map(given))
    assert report["models"]["mine"]["spearman"] == pytest.approx(1)
    assert report == json.loads(cli("study", "report", "pilot", "--json").stdout)
    scores = study.scores()
    assert set(scores["model"]) == {"tfidf-nb", "mine"}
    assert set(scores.query("model == 'mine' and filler == 'moon'")["value"]) == {-3}
    with pytest.raises(InputError, match="no study “other”"):
        clozeplaus.open_study("other")
    database.close()
