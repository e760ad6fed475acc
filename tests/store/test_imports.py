"""An import does what its preview says."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from typer.testing import CliRunner

from clozeplaus.cli import app
from clozeplaus.errors import InputError
from clozeplaus.items import make_item
from clozeplaus.rating_scale import RatingScale
from clozeplaus.store import items as stored_items
from clozeplaus.store.records import Exclusion
from clozeplaus.studies import data, manage, raters
from clozeplaus.studies import items as study_items
from clozeplaus.studies.transfer import items as adding
from clozeplaus.studies.transfer.items import Choices, OnCorrection
from clozeplaus.studies.transfer.ratings import Replaced
from tests.store.files import add_items, add_ratings, correct, counting, export, pilot, plan
from tests.store.making import STUDY, items, rate, rate_again, rater, study

HEADER = "rater,item,filler,rating\n"
TEA = "id,sentence,fillers\ntea,Pour the watr over the ___.,leaves|cup\n"


def test_added_replaced_and_passed_over_are_counted_apart(database):
    study(2)
    assert (
        str(add_ratings(HEADER + "A,0,lid,5\nA,0,moon,1\n")) == "Ratings added: 2. New raters: 1."
    )
    report = add_ratings(HEADER + "a,0,lid,5\nA,0,moon,2 - implausible\nA,0,cloth,NA\nA,1,lid,\n")
    assert str(report) == (
        "Ratings added: 0. Replaced: 1. Already in the study: 1. Empty or NA, passed over: 2."
    )
    assert report.replaced == [Replaced("A", "0", "moon", 1, 2)]


def test_an_item_is_complete_only_when_each_filler_is():
    study(2, raters_per_item=1)
    add_ratings(HEADER + "A,0,lid,5\nA,0,cloth,3\nA,0,moon,1\nA,1,lid,5\n")
    assert {turn.item.sentence for turn in rate(rater("B"))} == {"Cover pot 1 with a ______."}


def test_an_excluded_row_leaves_out_only_that_rating(database):
    study(2)
    rate(rater("A"))
    report = add_ratings("rater,item,filler,rating,excluded\nA,0,lid,3,yes\n")
    assert (report.left_out, len(counting())) == (1, 5)
    assert not raters.list_raters(pilot())[0].excluded


def test_an_older_export_does_not_change_who_is_excluded():
    study(1)
    for name in "AB":
        rate(rater(name))
    raters.exclude(pilot(), "A", "too quick")
    older = export()
    raters.include(pilot(), "A")
    raters.exclude(pilot(), "B", "always 3")
    assert add_ratings(older).notes == [
        "Excluded in the file, but they count in the study and go on counting: “A”.",
        "Not excluded in the file, but they stay excluded in the study: “B”.",
    ]
    assert [name for name, _, _ in counting()] == ["A"] * 3


def test_a_file_with_faults_names_them_all_and_adds_nothing():
    study(2)
    rows = "A,0,,lid,5\nA,7,,lid,5\nA,0,,hat,5\na,0,,lid,4\nA,0,Cover pot 1 with a ___.,moon,1\n"
    with pytest.raises(InputError) as caught:
        add_ratings(f"rater,id,sentence,filler,rating\n{rows}A,0,Cover pot 5 with a ___.,cloth,1\n")
    assert [line[:48] for line in str(caught.value).splitlines()[1:]] == [
        "Row 3, column “id”: The study has no item “7”. M",
        "Row 4, column “filler”: Item “0” has no filler “",
        "Row 5, column “rating”: This rater gave this fil",
        "Row 6, column “sentence”: This is the sentence o",
        "Row 7, column “sentence”: Item “0” has another s",
    ]
    assert data.load(pilot()).raters.empty


def test_items_that_share_an_id_are_told_apart():
    study(2)
    manage.add_items(pilot(), [make_item("Shut the ___.", ["lid", "door"], id="1")])
    assert add_ratings(HEADER + "A,1,door,5\nA,1~1,lid,2\n").added == 2
    with pytest.raises(InputError, match=r"Several items.*1~1.*1~2"):
        add_ratings(HEADER + "A,1,lid,5\n")


def test_a_rating_of_a_check_item_is_one_of_its_raters_checks():
    study(1)
    stored_items.add(pilot().id, items(1, start=9, gold=[5, 3, 1]), checks=True)
    assert "check items" in add_ratings(HEADER + "A,9,lid,1\n").notes[0]
    assert (counting(), data.load(pilot()).checks["rating"].tolist()) == ({}, [1])


@pytest.mark.parametrize(("low", "high"), [(1, 7), (0, 4)])
def test_another_scale_gets_one_message(low, high):
    study(1)
    rows = "".join(f"R{value},0,lid,{value}\n" for value in range(low, high + 1))
    with pytest.raises(InputError, match=f"--scale {low}-{high}") as caught:
        add_ratings(HEADER + rows)
    assert "\n" not in str(caught.value)
    manage.change(pilot(), scale=RatingScale(low, high))
    assert add_ratings(HEADER + rows).added == high - low + 1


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
    add_ratings(OTHER_TOOLS[tool])
    assert counting() == {("A", "0", "lid"): 5, ("A", "1", "moon"): 1}


def test_a_surveys_columns_can_be_assigned_by_hand():
    study(2)
    survey = "Timestamp,Who,Q1,Q2\nnoon,A,5,1"
    with pytest.raises(InputError, match="“Timestamp”, “Who”, “Q1”, “Q2”"):
        add_ratings(survey)
    with pytest.raises(InputError, match="no item and filler “1:sun”"):
        add_ratings(survey, "rater=Who", "1:sun=Q2")
    assert (
        "not used: “Timestamp”"
        in add_ratings(survey, "rater=Who", "0:lid=Q1", "1:moon=Q2").notes[-2]
    )
    assert counting() == {("A", "0", "lid"): 5, ("A", "1", "moon"): 1}


@pytest.mark.parametrize(
    ("choice", "ids", "count"),
    [
        (OnCorrection.KEEP_RATINGS, {"tea": "water"}, 2),
        (OnCorrection.RATE_AGAIN, {"tea": "water"}, 0),
        (OnCorrection.ADD, {"tea~1": "watr", "tea~2": "water"}, 2),
        (OnCorrection.SKIP, {"tea": "watr"}, 2),
    ],
)
def test_a_corrected_file_offers_the_correction(choice, ids, count):
    manage.create(STUDY)
    add_items(TEA)
    rate(rater("A"))
    older = export()
    offered = plan(TEA.replace("watr", "water"))
    assert (offered.new, len(offered.corrections)) == ([], 1)
    adding.apply(offered, Choices(choice))
    assert {one.id: one.sentence.split()[2] for one in data.load(pilot()).items.values()} == ids
    assert (add_ratings(older).unchanged, len(counting())) == (2, count)


def test_an_older_export_does_not_bring_back_ratings_that_were_set_aside():
    study(1)
    add_ratings("rater,item,filler,rating,time\nA,0,lid,5,2020-01-01\nA,0,moon,1,2020-01-01\n")
    older = export()
    correct("0", keep=False, title="How to Cook Rice")
    assert (add_ratings(older).unchanged, counting()) == (2, {})
    rate(rater("A"))
    assert add_ratings(export()).unchanged == 5


def test_a_studys_own_export_with_pseudonyms_adds_nothing(database):
    study(1)
    rate(rater("A"))
    assert str(add_ratings(export(pseudonyms=True))) == "Ratings added: 0. Already in the study: 3."


def test_an_earlier_file_never_takes_back_a_later_rating(database):
    study(1)
    first, *_ = rate(rater("A"))
    older, typed = export(), HEADER + "B,0,lid,1\n"
    rate_again(rater("A"), first, 5)
    add_ratings(typed)
    with_b = export()
    assert len(add_ratings(HEADER + "B,0,lid,2\n").replaced) == 1
    assert [add_ratings(text).older for text in (older, typed, with_b)] == [1, 1, 1]
    assert (counting()["A", "0", "lid"], counting()["B", "0", "lid"]) == (5, 2)


def test_an_earlier_file_does_not_leave_out_what_counts_again():
    study(1)
    rate(rater("A"))
    item_id = study_items.find(pilot(), "0")
    study_items.leave_out(pilot(), item_id, "lid", "A", Exclusion(note="a slip"))
    older = export()
    study_items.leave_out(pilot(), item_id, "lid", "A", None)
    assert (add_ratings(older).left_out, len(counting())) == (0, 3)


def test_an_export_does_not_finish_an_excluded_raters_item():
    study(1)
    rate(rater("A"), 1)
    raters.exclude(pilot(), "A", "too quick")
    add_ratings(export())
    raters.include(pilot(), "A")
    assert counting() == {}


def test_a_rater_whose_ratings_were_left_out_does_not_arrive_excluded():
    study(1)
    add_ratings("rater,item,filler,rating,excluded\nA,0,lid,3,1\nB,0,lid,3,1\nB,0,moon,1,1\n")
    add_ratings(HEADER + "C,0,lid,1\n")
    raters.exclude(pilot(), "C", "too quick")
    exported = export()
    manage.delete(pilot())
    study(1)
    assert add_ratings(exported).notes == [
        "New raters: “A”, “B”.",
        "New raters who are excluded, as in the file: “C”.",
    ]
    assert [one.excluded for one in raters.list_raters(pilot())] == [False, False, True]
    assert counting() == {}


def test_an_erased_participant_comes_back_by_no_file(database):
    study(1)
    rate(rater("Anna"))
    files = export(), export(pseudonyms=True), HEADER + "ANNA,0,lid,1\n"
    raters.erase(pilot(), "Anna")
    for text in files:
        [note] = add_ratings(text).notes
        assert note.startswith("Ratings by participants who were erased, passed over")
    assert raters.list_raters(pilot()) == []


def test_a_latin_squares_own_export_adds_no_item():
    study(3, latin_square=True)
    rate(rater("A"))
    assert add_items(export()) == "Items added: 0. Already in the study: 3."


def test_an_earlier_file_of_items_undoes_nothing_unless_asked(database):
    manage.create(STUDY)
    first = "id,sentence,fillers,gold\ntea,Pour the watr over the ___.,leavs|cup,5|2\n"
    add_items(first)
    study_items.set_gold(pilot(), study_items.find(pilot(), "tea"), {"cup": 1})
    assert add_items(first) == "Items added: 0. Changed since this file, and left so: 1."
    correct("tea", ["leaves", "cup"], keep=True, sentence="Pour the water over the ___.")
    assert "left so: 1" in add_items(first, OnCorrection.KEEP_RATINGS)
    assert "Gold scores replaced: 1" in add_items(first.replace("5|2", "4|3"))
    (item,) = data.load(pilot()).items.values()
    assert (item.fillers, item.gold) == (("leaves", "cup"), (4, 3))
    assert "keeping their ratings: 1" in add_items(first, undo=True)
    (item,) = data.load(pilot()).items.values()
    assert (item.fillers, item.gold) == (("leavs", "cup"), (5, 2))


def test_a_file_keeps_no_ratings_for_a_sentence_of_another_meaning():
    manage.create(STUDY)
    add_items(TEA)
    rate(rater("A"))
    said = add_items(TEA.replace("Pour", "Never pour"), OnCorrection.KEEP_RATINGS)
    assert (said, counting()) == ("Items added: 0. Corrected, to be rated again: 1.", {})


PAIRS = """WorkerId,Score,Plausibility,ItemNum,Sentence
w1,7,Plausible,1,The cook is peeling the potato.
w1,1,Implausible,1,The potato is peeling the cook.
w2,6,Plausible,1,The cook is peeling the potato.
w2,NA,Implausible,1,The potato is peeling the cook.
w1,7,Plausible,2,She drank the tea.
w1,2,Implausible,2,She drank the brick.
"""


def test_pairs_and_their_ratings_come_in_one_step_on_their_own_scale(database):
    manage.create(STUDY)
    planned, choices = plan(PAIRS, pairs=True), Choices(ratings=True)
    assert "The file is on the scale 1–7, which becomes the study’s." in planned.notes
    preview = f"{planned.summary(choices)} {adding.preview_ratings(planned, choices)}"
    assert adding.preview_ratings(planned, choices).notes == ["New raters: “w1”, “w2”."]
    assert adding.apply(planned, choices) == preview
    assert (
        preview == "Items added: 2. Ratings added: 5. Empty or NA, passed over: 1. New raters: 2."
    )
    loaded = data.load(pilot())
    assert loaded.study.scale == RatingScale(1, 7)
    assert loaded.columns["Plausibility"].tolist() == ["Plausible", "Implausible"] * 2
    assert counting()["w1", "2", "brick"] == 2
    assert add_ratings(PAIRS).unchanged == 5
    assert add_items(PAIRS, pairs=True).startswith("Items added: 0. Already in the study: 2.")


def test_another_list_of_pairs_with_the_same_ids_is_not_merged_into_the_first():
    manage.create(STUDY)
    with pytest.raises(InputError, match="no items yet"):
        add_ratings(PAIRS)
    add_items(PAIRS, pairs=True)
    second = PAIRS.replace("cook", "chef").replace("tea", "milk").replace("brick", "idea")
    assert plan(second, pairs=True).is_another_list
    add_items(second, OnCorrection.ADD, pairs=True)
    assert [len(item.fillers) for item in data.load(pilot()).items.values()] == [2] * 4
    assert (counting()["w1", "2~1", "brick"], counting()["w1", "2~2", "milk"]) == (2, 7)


def test_a_pair_that_is_left_out_takes_its_ratings_with_it():
    manage.create(STUDY)
    planned = plan(PAIRS, pairs=True)
    adding.apply(planned.without(planned.new[:1]), Choices(ratings=True))
    assert counting() == {("w1", "2", "tea"): 7, ("w1", "2", "brick"): 2}


def test_a_fault_in_a_files_ratings_keeps_its_items_out_too():
    manage.create(STUDY)
    with pytest.raises(InputError, match="gave this filler 2"):
        add_items(PAIRS + "w1,3,Implausible,2,She drank the brick.\n", pairs=True)
    assert (study_items.has_items(pilot()), pilot().scale) == (False, RatingScale())


def test_a_pairs_mean_ratings_are_gold_on_their_own_scale():
    manage.create(STUDY)
    add_items("Sentence,Score,ItemNum\nI ate a fig.,6.7,1\nI ate a car.,1.2,1\n", pairs=True)
    (item,) = data.load(pilot()).items.values()
    assert (item.fillers, item.gold, str(pilot().scale)) == (("fig", "car"), (6.7, 1.2), "1–7")


def test_fragments_enter_a_study_of_own_words(database):
    manage.create(STUDY, own_word=True)
    text = "id,sentence\na,She spread the bread with\n"
    assert add_items(text) == "Items added: 1."
    assert add_items(text) == "Items added: 0. Already in the study: 1."
    assert study_items.fillers(pilot())["item"].tolist() == ["a"]
    study_items.add_filler(pilot(), study_items.find(pilot(), "a"), "jam")
    assert study_items.fillers(pilot())["filler"].tolist() == ["jam"]


def test_an_unrelated_item_with_the_same_id_is_added():
    manage.create(STUDY)
    add_items(TEA)
    offered = plan("id,sentence,fillers\ntea,Pour it into the ___.,sink|pot\n")
    assert (len(offered.new), offered.corrections) == (1, [])
    assert "another item has" in offered.notes[0]


def test_gold_and_extra_columns_can_be_added_later(database):
    manage.create(STUDY)
    add_items(TEA)
    later = "sentence,fillers,gold,list\nPour the watr over the ___.,cup|leaves,2|5,B\n"
    assert add_items(later) == (
        "Items added: 0. Given gold scores: 1. Kind or extra columns updated: 1."
    )
    item = study_items.stored(pilot(), study_items.find(pilot(), "tea")).item
    assert (item.gold, item.columns) == ((5, 2), (("list", "B"),))
    assert plan(later).known == plan(TEA).known == 1


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_raters_go_on_while_a_files_items_and_gold_are_written(database, monkeypatch):
    study(1)
    anna, lock, rated = rater("Anna"), stored_items.lock_with_scale, []

    def after_a_rater_has_finished(*arguments):
        rated.extend(pool.submit(rate, anna).result(timeout=60))
        lock(*arguments)

    monkeypatch.setattr(stored_items, "lock_with_scale", after_a_rater_has_finished)
    rows = "0,Cover pot 0 with a ___.,lid|cloth|moon,5|3|1\n1,Shut the ___.,door,5\n"
    with ThreadPoolExecutor() as pool:
        said = add_items(f"id,sentence,fillers,gold\n{rows}")
    assert (said, len(rated)) == ("Items added: 1. Given gold scores: 1.", 3)
    assert [turn.filler for turn in rate(anna)] == ["door"]


def test_a_repeated_filler_is_rated_once():
    manage.create(STUDY)
    add_items("sentence,fillers,gold\n___,a|b|a,1|5|2")
    (item,) = data.load(pilot()).items.values()
    assert (item.fillers, item.gold) == (("a", "b"), (1.5, 5))


def test_samples_of_claire_add_up_and_follow_the_scale(claire_dir):
    scale = manage.create(STUDY, scale=RatingScale(1, 7)).scale
    for split, count, new in ("dev", 20, 20), ("dev", 30, 10), ("train", 30, 30):
        offer = adding.rescaled(adding.claire_sample(split, count), scale)
        offered = adding.plan(pilot(), offer)
        assert adding.apply(offered, Choices()).startswith(f"Items added: {new}.")
    assert data.load(pilot()).fillers["gold"].agg(["min", "max"]).tolist() == [1, 7]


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
    assert said == "Items added: 1. Left out by you: 1.\nThis was a dry run. Nothing was written.\n"
    assert "not used: “filer2”" in warned
    assert run(*command)[0] == "Items added: 1. Left out by you: 1.\n"
    command += "--column", "filler=filer2"
    said, warned = run(*command)
    assert said == "Items added: 0. Corrections left out: 1. Left out by you: 1.\n"
    assert "filler added: “x”" in warned
    assert "keeping their ratings: 1" in run(*command, "--corrections", "keep-ratings")[0]
    (tmp_path / "r.csv").write_text("rater,item,filler,rating,mood\nA,tea,x,1,good\n")
    assert "not used: “mood”" in run("add-ratings", STUDY, "r.csv")[1]
    run("export", STUDY, "--out", "all.study")
    assert run("restore", "Copy", "all.study")[0] == "Items: 1. Raters: 1. Ratings: 1.\n"
