"""A study's raters: their links, their progress, signs of carelessness, and Prolific."""

import numpy as np
import pytest
from scipy.stats import spearmanr

from clozeplaus.errors import InputError
from clozeplaus.store import items as stored_items
from clozeplaus.store.assignment.queue import EVERYBODY
from clozeplaus.store.counted import UNFINISHED
from clozeplaus.store.records import Exclusion
from clozeplaus.studies import data, manage, prolific, quality, raters
from clozeplaus.studies import items as editing
from tests.store.making import (
    STUDY,
    current,
    items,
    pilot,
    press,
    rate,
    rater,
    stored_ratings,
    study,
)
from tests.store.tabs import Tab


def headline():
    return manage.headline(manage.find(STUDY), manage.completion(pilot()))


def test_the_headline_follows_the_study(database):
    study(2, raters_per_item=1, status="draft")
    assert headline().startswith("Draft. 2 items and no ratings yet.")
    manage.change(pilot(), status="open")
    rate(rater("Anna"), 2)
    assert "no item in use has been finished" in headline()
    rate(rater("Anna"), 1)
    assert headline() == "50% of the rating is done. Complete: 1 of 2 items."
    raters.exclude(pilot(), "Anna", "asleep")
    assert "everybody who has rated is excluded" in headline()
    rate(rater("Ben"))
    manage.change(pilot(), status="closed")
    assert headline() == "Closed. Complete: every item has its 1 rater."
    so_far = manage.so_far(manage.completion(pilot()))
    assert so_far == "6 ratings from 1 rater, without 1 excluded rater"


def test_a_study_for_everybody_such_as_a_room_has_no_share_done():
    study(2, raters_per_item=EVERYBODY)
    rate(rater("Anna"))
    assert headline() == "2 items, open to any number of raters."


def test_careless_raters_stand_out(database):
    study(4, raters_per_item=5)
    good = {"lid": 5, "cloth": 3, "moon": 1}
    rate(rater("Good"), value=lambda turn: good[turn.filler], seconds=4)
    rate(rater("Fair"), value=lambda turn: min(good[turn.filler], 3), seconds=2)
    rate(rater("Flat"), seconds=0.4)
    rate(rater("Upside"), value=lambda turn: 6 - good[turn.filler], seconds=2)
    raters.exclude(pilot(), "Upside", "reversed the scale")
    stored_items.add(pilot().id, items(1, start=9, gold=[5, 3, 1]), checks=True)
    rate(rater("Skipper"), 3)
    while current(rater("Skipper")):
        press(rater("Skipper"), "skip")
    assert quality.by_rater(pilot())["concerns"].tolist() == [
        "",
        "",
        "constant answers, very quick",
        "low agreement",
        "skipped a check, skipped most items",
    ]


def test_each_raters_figures_match_scipy_and_numpy(database):
    random = np.random.default_rng(0)
    study(6, raters_per_item=4)
    for name, count in {"A": 18, "B": 18, "C": 12, "Out": 15, "Midway": 4}.items():
        for _ in range(count):
            rate(rater(name), 1, lambda turn: int(random.integers(1, 6)), random.random() * 9)
        if name == "Out":
            raters.exclude(pilot(), name, "a test")
    editing.retire(manage.find(STUDY), editing.find_all(manage.find(STUDY), ["5"]))
    editing.leave_out(
        manage.find(STUDY),
        editing.find(manage.find(STUDY), "1"),
        "lid",
        "A",
        Exclusion(note="a slip"),
    )
    given, table = data.load(pilot()).ratings, quality.by_rater(pilot()).set_index("rater")
    for name, own in given[~given["reason"].isin([UNFINISHED, "a slip"])].groupby("rater"):
        others = given[~given["excluded"] & (given["rater"] != name)]
        means = own["filler_id"].map(others.groupby("filler_id")["rating"].mean())
        assert table.loc[name, "agreement"] == pytest.approx(spearmanr(own["rating"], means)[0])
    timed = stored_ratings().query("reason != @UNFINISHED")
    medians = timed.groupby(["rater", "item_id"])["seconds"].sum().groupby("rater").median()
    assert table["seconds_per_item"].to_dict() == pytest.approx(medians.to_dict())
    counting = given[~given["excluded"]].groupby(["item_id", "filler_id"]).size()
    far = manage.completion(pilot())
    assert (far.ratings, far.filled, far.wanted) == (counting.sum(), counting.sum(), 60)
    assert far.complete == (counting.groupby("item_id").min() == 4).sum() == 1
    assert table["ratings"].tolist() == [18, 18, 12, 15, 4]
    assert table["items"].tolist() == [6, 6, 4, 5, 1]


def test_the_table_of_raters_starts_with_the_first_releases_columns():
    study(1)
    rater("Anna")
    assert " ".join(quality.by_rater(pilot()).columns).startswith(
        "rater items skipped ratings checks failed_checks seconds_per_item commonest_share "
        "agreement concerns exclusion_reason"
    )


def test_spellings_of_a_name_are_one_rater():
    study(1)
    assert len({raters.invite(pilot(), name) for name in ("Anna", "anna", "anna ", "ＡNNA")}) == 1
    assert [one.name for one in raters.list_raters(pilot())] == ["Anna"]
    for name in (" ", "a\x00", "a" * 101):
        with pytest.raises(InputError, match="name"):
            raters.invite(pilot(), name)


def test_a_revoked_link_stays_dead_and_a_new_one_finds_the_same_work():
    study(1)
    old = raters.invite(pilot(), "Anna")
    rate(rater("Anna"), 1)
    raters.revoke(pilot(), "Anna")
    assert current(rater("Anna")).place == 2
    for token in (old, "", "\x00", "' OR 1=1 --"):
        assert "link does not work" in str(Tab(invite=token).screen)


def test_the_open_link_admits_participants_but_not_as_invited_raters(database):
    study(1)
    rater("Anna")
    token = raters.open_link(pilot())
    assert manage.find(STUDY).completion_code
    Tab(open=token, participant="5f3A").rate(1)
    assert Tab(open=token, participant="5F3a ").turn.place == 2
    raters.revoke(pilot(), "5f3a")
    for name in ("anna", "5f3a"):
        assert "cannot rate through this link" in str(vars(Tab(open=token, participant=name)))
    raters.close_link(pilot())
    assert "link does not work" in str(Tab(open=token, participant="new").screen)


@pytest.mark.parametrize(("latin_square", "places"), [(False, 8), (True, 23)])
def test_the_prolific_recipe_caps_the_work_and_counts_the_participants(latin_square, places):
    study(10, latin_square=latin_square)
    link = prolific.link("https://lab.example", prolific.set_up(pilot(), 4, "C0DE"))
    assert link.endswith(
        "&PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
    )
    assert manage.find(STUDY).completion_url.endswith("/submissions/complete?cc=C0DE")
    assert prolific.places(pilot()) == places
    assert len({turn.item.sentence for turn in rate(rater("First"))}) == 4


def test_returned_submissions_are_dropped_and_their_items_go_to_replacements(database):
    def drop(**statuses):
        rows = [f"s{name},{name.upper()},{status},29" for name, status in statuses.items()]
        content = "\n".join(["Submission id,Participant id,Status,Age", *rows]).encode()
        return str(prolific.drop_returned(manage.find(STUDY), content, "export.csv"))

    study(8, raters_per_item=1)
    token = prolific.set_up(pilot(), 2, "C0DE")
    for name, presses in {"good": 6, "late": 6, "bad": 6, "half": 4}.items():
        Tab(open=token, participant=name).rate(presses)
    replacement = {"open": token, "participant": "new"}
    assert Tab(**replacement).turn is None
    statuses = {"good": "APPROVED", "late": "TIMED-OUT", "bad": "REJECTED", "half": "RETURNED"}
    assert drop(**statuses, absent="RETURNED") == (
        "Participants dropped: 2. Of those, rejected: 1. Of those, returned: 1. "
        "Timed out but earned the code, and left as they are: 1."
    )
    assert manage.completion(pilot()).ratings == 12
    (tab := Tab(**replacement)).rate(6)
    assert "C0DE" in str(tab.screen)
    assert drop(**statuses).startswith("Participants dropped: 0.")
    assert drop(good="SCREENED OUT").endswith("another status or none, and left as they are: 1.")
    assert "counted again: 1" in drop(bad="APPROVED")
    assert [one.name for one in raters.list_raters(pilot()) if one.excluded] == ["half"]
    with pytest.raises(InputError, match="None of the file’s participants"):
        drop(stranger="RETURNED")
