"""A study's progress, and signs of careless raters."""

import numpy as np
import pytest
from scipy.stats import spearmanr

from clozeplaus.studies import data, editing, manage, quality, raters, rating_session
from tests.store.making import STUDY, items, rate, rater, study


def headline():
    return manage.headline(manage.find(STUDY), manage.completion(STUDY))


def skip(who):
    rating_session.skip(who, rating_session.current(who).filler_id)


def test_the_headline_follows_the_study(database):
    study(2, raters_per_item=1, status="draft")
    assert headline().startswith("Draft. 2 items and no ratings yet.")
    manage.change(STUDY, status="open")
    rate(rater("Anna"), 2)
    assert "no item in use has been finished" in headline()
    rate(rater("Anna"), 1)
    assert headline() == "50% of the rating is done. Complete: 1 of 2 items."
    raters.exclude(STUDY, "Anna", "asleep")
    assert "everybody who has rated is excluded" in headline()
    rate(rater("Ben"))
    manage.change(STUDY, status="closed")
    assert headline() == "Closed. Complete: every item has its 1 rater."
    so_far = manage.so_far(manage.completion(STUDY))
    assert so_far == "6 ratings from 1 rater, without 1 excluded rater"


def test_careless_raters_stand_out(database):
    study(4, raters_per_item=5)
    good = {"lid": 5, "cloth": 3, "moon": 1}
    rate(rater("Good"), value=lambda turn: good[turn.filler], seconds=4)
    rate(rater("Fair"), value=lambda turn: min(good[turn.filler], 3), seconds=2)
    rate(rater("Flat"), seconds=0.4)
    rate(rater("Upside"), value=lambda turn: 6 - good[turn.filler], seconds=2)
    raters.exclude(STUDY, "Upside", "reversed the scale")
    manage.add_items(STUDY, items(1, start=9, gold=[5, 3, 1]), checks=True)
    rate(rater("Skipper"), 3)
    while rating_session.current(rater("Skipper")):
        skip(rater("Skipper"))
    assert quality.by_rater(STUDY)["concerns"].tolist() == [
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
            raters.exclude(STUDY, name, "a test")
    editing.retire(STUDY, editing.find_items(STUDY, ["5"]))
    editing.leave_out(STUDY, editing.find_item(STUDY, "1"), "lid", "A", "a slip")
    given, table = data.load(STUDY).ratings, quality.by_rater(STUDY).set_index("rater")
    for name, own in given[~given["reason"].isin([data.UNFINISHED, "a slip"])].groupby("rater"):
        others = given[~given["excluded"] & (given["rater"] != name)]
        means = own["filler_id"].map(others.groupby("filler_id")["rating"].mean())
        assert table.loc[name, "agreement"] == pytest.approx(spearmanr(own["rating"], means)[0])
    timed = data.load(STUDY, with_retired=True).ratings.query("reason != @data.UNFINISHED")
    medians = timed.groupby(["rater", "item_id"])["seconds"].sum().groupby("rater").median()
    assert table["seconds_per_item"].to_dict() == pytest.approx(medians.to_dict())
    counting = given[~given["excluded"]].groupby(["item_id", "filler_id"]).size()
    far = manage.completion(STUDY)
    assert (far.ratings, far.filled, far.wanted) == (counting.sum(), counting.sum(), 60)
    assert far.complete == (counting.groupby("item_id").min() == 4).sum() == 1
    assert table["ratings"].tolist() == [18, 18, 12, 15, 4]
    assert table["items"].tolist() == [6, 6, 4, 5, 1]


def test_the_table_of_raters_starts_with_the_first_releases_columns():
    study(1)
    rater("Anna")
    assert " ".join(quality.by_rater(STUDY).columns).startswith(
        "rater items skipped ratings checks failed_checks seconds_per_item commonest_share "
        "agreement concerns exclusion_reason"
    )
