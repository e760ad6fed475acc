"""An import does what its preview says."""

import pytest
from typer.testing import CliRunner

from clozeplaus.cli import app
from clozeplaus.errors import InputError
from clozeplaus.formats.items import read_item_file
from clozeplaus.formats.options import ReadOptions, parse_columns
from clozeplaus.items import make_item
from clozeplaus.rating_scale import RatingScale
from clozeplaus.studies import data, editing, exports, imports, item_imports, manage, raters
from clozeplaus.studies.item_imports import OnCorrection
from tests.store.making import STUDY, items, rate, rater, study

HEADER = "rater,item,filler,rating\n"
TEA = "id,sentence,fillers\ntea,Pour the watr over the ___.,leaves|cup\n"


def add(text, *columns):
    """After a dry run, which must say the same and change nothing."""
    arguments = STUDY, text.encode(), "ratings.csv", ReadOptions(parse_columns(columns))
    before = exports.export(STUDY, ".csv")
    preview = imports.add_ratings(*arguments, dry_run=True)
    assert exports.export(STUDY, ".csv") == before
    assert imports.add_ratings(*arguments) == preview
    return preview


def stored():
    """(rater, item, filler) to rating, of those that count."""
    found = data.load(STUDY)
    rows = found.ratings[~found.ratings["excluded"]].merge(found.fillers, on="filler_id")
    return rows.set_index(["rater", "item", "filler"])["rating"].to_dict()


def plan(text):
    return item_imports.plan(STUDY, item_imports.of_file(read_item_file(text.encode())))


def test_added_replaced_and_passed_over_are_counted_apart(database):
    study(2)
    assert str(add(HEADER + "A,0,lid,5\nA,0,moon,1\n")) == "Ratings added: 2. New raters: 1."
    report = add(HEADER + "a,0,lid,5\nA,0,moon,2 - implausible\nA,0,cloth,NA\nA,1,lid,\n")
    assert str(report) == (
        "Ratings added: 0. Replaced: 1. Already in the study: 1. Empty or NA, passed over: 2."
    )
    assert report.replaced == [imports.Replaced("A", "0", "moon", 1, 2)]


def test_an_item_is_complete_only_when_each_filler_is():
    study(2, raters_per_item=1)
    add(HEADER + "A,0,lid,5\nA,0,cloth,3\nA,0,moon,1\nA,1,lid,5\n")
    assert {turn.item.sentence for turn in rate(rater("B"))} == {"Cover pot 1 with a ______."}


def test_an_excluded_row_leaves_out_only_that_rating(database):
    study(2)
    rate(rater("A"))
    report = add("rater,item,filler,rating,excluded\nA,0,lid,3,yes\n")
    assert (report.left_out, len(stored())) == (1, 5)
    assert not raters.list_raters(STUDY)[0].excluded


def test_an_older_export_does_not_change_who_is_excluded():
    study(1)
    for name in "AB":
        rate(rater(name))
    raters.exclude(STUDY, "A", "too quick")
    older = exports.export(STUDY, ".csv").decode()
    raters.include(STUDY, "A")
    raters.exclude(STUDY, "B", "always 3")
    assert add(older).notes == [
        "Excluded in the file, but they count in the study and go on counting: “A”.",
        "Not excluded in the file, but they stay excluded in the study: “B”.",
    ]
    assert [name for name, _, _ in stored()] == ["A"] * 3


def test_a_file_with_faults_names_them_all_and_adds_nothing():
    study(2)
    rows = "A,0,,lid,5\nA,7,,lid,5\nA,0,,hat,5\na,0,,lid,4\nA,0,Cover pot 1 with a ___.,moon,1\n"
    with pytest.raises(InputError) as caught:
        add(f"rater,id,sentence,filler,rating\n{rows}A,0,Cover pot 5 with a ___.,cloth,1\n")
    assert [line[:48] for line in str(caught.value).splitlines()[1:]] == [
        "Row 3, column “id”: The study has no item “7”. M",
        "Row 4, column “filler”: Item “0” has no filler “",
        "Row 5, column “rating”: This rater gave this fil",
        "Row 6, column “sentence”: This is the sentence o",
        "Row 7, column “sentence”: Item “0” has another s",
    ]
    assert data.load(STUDY).raters.empty


def test_items_that_share_an_id_are_told_apart():
    study(2)
    manage.add_items(STUDY, [make_item("Shut the ___.", ["lid", "door"], id="1")])
    assert add(HEADER + "A,1,door,5\nA,1~1,lid,2\n").added == 2
    with pytest.raises(InputError, match=r"Several items.*1~1.*1~2"):
        add(HEADER + "A,1,lid,5\n")


def test_a_rating_of_a_check_item_is_one_of_its_raters_checks():
    study(1)
    manage.add_items(STUDY, items(1, start=9, gold=[5, 3, 1]), checks=True)
    assert "check items" in add(HEADER + "A,9,lid,1\n").notes[0]
    assert (stored(), data.load(STUDY).checks["rating"].tolist()) == ({}, [1])


@pytest.mark.parametrize(("low", "high"), [(1, 7), (0, 4)])
def test_another_scale_gets_one_message(low, high):
    study(1)
    rows = "".join(f"R{value},0,lid,{value}\n" for value in range(low, high + 1))
    with pytest.raises(InputError, match=f"--scale {low}-{high}") as caught:
        add(HEADER + rows)
    assert "\n" not in str(caught.value)
    manage.change(STUDY, scale=RatingScale(low, high))
    assert add(HEADER + rows).added == high - low + 1


OTHER_TOOLS = {
    "other headings": "participant_id,item_id,target,score\nA,0,Lid,5\nA,1,moon,1",
    "Mechanical Turk": (
        "HITId,Title,WorkerId,Input.sentence,Input.filler,Answer.rating,Approve\n"
        "h1,Rate,A,Cover pot 0 with a _.,lid,5\nh2,Rate,A,Cover pot 1 with a BLANK.,moon,1"
    ),
    "numbered": "WorkerId,id,filler1,filler2,rating1,rating2\nA,0,lid,,5,\nA,1,lid,moon,NA,1",
    "filled sentences": (
        "annotator_id,sentence,rating\nA,Cover pot 0 with a lid.,Very plausible\n"
        "A,cover pot 1 with a moon,1 (very implausible)"
    ),
    "a column a filler": "id,age,0:lid,0_cloth,1_3\nA,30,5,,1",
    "Google Forms": (
        "Timestamp,Name,Cover pot 0 with a ___. [lid],Cover pot 1 with a ___. [moon]\n"
        "1/2/2026,A,5 - very plausible,1 - very implausible"
    ),
    "Qualtrics": (
        "StartDate,ResponseId,DistributionChannel,Q1_1,Q2_3,PROLIFIC_PID\n"
        "Start Date,Response ID,Distribution Channel,How plausible? Cover pot 0 with a ___. - lid,"
        "Cover pot 1 with a ___. - moon,PROLIFIC_PID\n"
        + ",".join(['"{""ImportId"":""x""}"'] * 6)
        + "\n2026-01-02,R_0,preview,3,3,\n2026-01-02,R_1,anonymous,5,1,A"
    ),
}


@pytest.mark.parametrize("tool", OTHER_TOOLS)
def test_other_tools_ratings(tool):
    study(2)
    add(OTHER_TOOLS[tool])
    assert stored() == {("A", "0", "lid"): 5, ("A", "1", "moon"): 1}


def test_a_surveys_columns_can_be_assigned_by_hand():
    study(2)
    survey = "Timestamp,Who,Q1,Q2\nnoon,A,5,1"
    with pytest.raises(InputError, match="“Timestamp”, “Who”, “Q1”, “Q2”"):
        add(survey)
    with pytest.raises(InputError, match="no item and filler “1:sun”"):
        add(survey, "rater=Who", "1:sun=Q2")
    assert "not used: “Timestamp”" in add(survey, "rater=Who", "0:lid=Q1", "1:moon=Q2").notes[-1]
    assert stored() == {("A", "0", "lid"): 5, ("A", "1", "moon"): 1}


@pytest.mark.parametrize(
    ("choice", "ids", "counting"),
    [
        (OnCorrection.KEEP_RATINGS, {"tea": "water"}, 2),
        (OnCorrection.RATE_AGAIN, {"tea": "water"}, 0),
        (OnCorrection.ADD, {"tea~1": "watr", "tea~2": "water"}, 2),
        (OnCorrection.SKIP, {"tea": "watr"}, 2),
    ],
)
def test_a_corrected_file_offers_the_correction(choice, ids, counting):
    manage.create(STUDY)
    item_imports.apply(plan(TEA), OnCorrection.SKIP)
    rate(rater("A"))
    older = exports.export(STUDY, ".csv").decode()
    offered = plan(TEA.replace("watr", "water"))
    assert (offered.new, len(offered.corrections)) == ([], 1)
    item_imports.apply(offered, choice)
    assert {one.id: one.sentence.split()[2] for one in data.load(STUDY).items.values()} == ids
    assert (add(older).unchanged, len(stored())) == (2, counting)


def test_an_older_export_does_not_bring_back_ratings_that_were_set_aside():
    study(1)
    add("rater,item,filler,rating,time\nA,0,lid,5,2020-01-01\nA,0,moon,1,2020-01-01\n")
    older = exports.export(STUDY, ".csv").decode()
    item_id = editing.find_item(STUDY, "0")
    new = editing.reworded(editing.stored(STUDY, item_id).item, title="How to Cook Rice")
    editing.correct(STUDY, item_id, new, keep_ratings=False)
    assert (add(older).unchanged, stored()) == (2, {})
    rate(rater("A"))
    assert add(exports.export(STUDY, ".csv").decode()).unchanged == 5


def test_a_studys_own_export_with_pseudonyms_is_pointed_out():
    study(1)
    rate(rater("A"))
    report = add(exports.export(STUDY, ".csv", pseudonyms=True).decode())
    assert "their ratings count twice" in report.notes[-1]


def test_an_unrelated_item_with_the_same_id_is_added():
    manage.create(STUDY)
    item_imports.apply(plan(TEA), OnCorrection.SKIP)
    offered = plan("id,sentence,fillers\ntea,Pour it into the ___.,sink|pot\n")
    assert (len(offered.new), offered.corrections) == (1, [])
    assert "another item has" in offered.notes[0]


def test_gold_and_extra_columns_can_be_added_later(database):
    manage.create(STUDY)
    item_imports.apply(plan(TEA), OnCorrection.SKIP)
    later = "sentence,fillers,gold,list\nPour the watr over the ___.,cup|leaves,2|5,B\n"
    assert item_imports.apply(plan(later), OnCorrection.SKIP) == (
        "Items added: 0. Given gold scores: 1. Kind or extra columns updated: 1."
    )
    item = editing.stored(STUDY, editing.find_item(STUDY, "tea")).item
    assert (item.gold, item.columns) == ((5, 2), (("list", "B"),))
    assert plan(later).known == plan(TEA).known == 1


def test_a_repeated_filler_is_rated_once():
    manage.create(STUDY)
    item_imports.apply(plan("sentence,fillers,gold\n___,a|b|a,1|5|2"), OnCorrection.SKIP)
    (item,) = data.load(STUDY).items.values()
    assert (item.fillers, item.gold) == (("a", "b"), (1.5, 5))


def test_samples_of_claire_add_up_and_follow_the_scale(claire_dir):
    scale = manage.create(STUDY, scale=RatingScale(1, 7)).scale
    for split, count, new in ("dev", 20, 20), ("dev", 30, 10), ("train", 30, 30):
        offer = item_imports.rescaled(item_imports.claire_sample(split, count), scale)
        offered = item_imports.plan(STUDY, offer)
        assert item_imports.apply(offered, OnCorrection.SKIP).startswith(f"Items added: {new}.")
    assert data.load(STUDY).fillers["gold"].agg(["min", "max"]).tolist() == [1, 7]


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        (["0,Boil the ___ for 0 minutes.,rocks"], "Items added: 1."),
        ([f"{n},Fry the ___ for {n} minutes.,watr" for n in range(4)], "Items added: 4."),
        (["0,Boil the ___ for 0 minutes.,water"], "Items added: 0. Corrections left out: 1."),
    ],
)
def test_a_script_adds_another_list_with_the_same_ids_but_not_a_correction(tmp_path, rows, said):
    def add(lines):
        (tmp_path / "a.csv").write_text("\n".join(["id,sentence,filler1", *lines]))
        return CliRunner().invoke(app, ["study", "add", STUDY, str(tmp_path / "a.csv")]).stdout

    manage.create(STUDY)
    add([f"{n},Boil the ___ for {n} minutes.,watr" for n in range(4)])
    assert add(rows).strip() == said


def test_the_commands(tmp_path, monkeypatch):
    def run(*arguments):
        done = CliRunner().invoke(app, ["study", *arguments], catch_exceptions=False)
        return done.stdout, done.stderr

    monkeypatch.chdir(tmp_path)
    manage.create(STUDY)
    (tmp_path / "a.csv").write_text(
        "id,Satz,filler1,filer2\ntea,Boil the ___.,water,x\nb,___,c,d\n"
    )
    command = "add", STUDY, "a.csv", "--column", "sentence=Satz", "--drop", "b"
    said, warned = run(*command, "--dry-run")
    assert said == "Items added: 1.\nThis was a dry run. Nothing was written.\n"
    assert "not used: “filer2”" in warned
    assert run(*command)[0] == "Items added: 1.\n"
    command += "--column", "filler=filer2"
    said, warned = run(*command)
    assert said == "Items added: 0. Corrections left out: 1.\n"
    assert "filler added: “x”" in warned
    assert "keeping their ratings: 1" in run(*command, "--corrections", "keep-ratings")[0]
    (tmp_path / "r.csv").write_text("rater,item,filler,rating,mood\nA,tea,x,1,good\n")
    assert "not used: “mood”" in run("add-ratings", STUDY, "r.csv")[1]
    run("export", STUDY, "--out", "all.study")
    assert run("restore", "Copy", "all.study")[0] == "Items: 1. Raters: 1. Ratings: 1.\n"
