"""What a lead does to items: corrections, retiring, more raters, gold, adjudication, own words."""

from dataclasses import replace

import pytest

from clozeplaus.errors import InputError
from clozeplaus.store import counted, scores
from clozeplaus.store.item_tables import Selection
from clozeplaus.studies import data, editing, item_views, manage, rating_session, ratings
from tests.store.making import STUDY, items, rate, rater, result, study

OPINION = {"lid": 5, "cloth": 3, "moon": 1}


def by_filler(turn):
    return OPINION.get(turn.filler, 4)


def correct(label, fillers=None, *, keep, edition=None, **texts):
    stored = editing.stored(STUDY, editing.find_item(STUDY, label))
    new = editing.reworded(stored.item, fillers, **texts)
    return editing.correct(STUDY, stored.id, new, keep_ratings=keep, edition=edition)


def all_ratings():
    loaded = data.load(STUDY, with_retired=True)
    rows = loaded.ratings.merge(loaded.fillers)
    return [tuple(row) for row in rows[["item", "filler", "rating", "reason"]].to_numpy()]


def history(label):
    return item_views.detail(STUDY, editing.find_item(STUDY, label)).history


def test_a_typo_keeps_its_ratings_and_loses_its_scores(database):
    study(1, raters_per_item=1)
    rate(rater("Anna"), value=by_filler)
    stored = editing.stored(STUDY, editing.find_item(STUDY, "0"))
    scores.save(manage.find(STUDY).id, [stored], [result(stored.item)])
    assert len(data.load(STUDY).scores) == 3
    done = correct("0", ["lid", "towel", "moon"], keep=True, sentence="Cover it with a ___.")
    assert str(done) == "Item corrected. Ratings kept: 3."
    assert all_ratings() == [("0", "lid", 5, ""), ("0", "towel", 3, ""), ("0", "moon", 1, "")]
    assert data.load(STUDY).scores.empty
    assert manage.completion(STUDY).complete == 1
    assert history("0")["detail"].tolist() == [
        "sentence: “Cover pot 0 with a ______.” → “Cover it with a ______.”\n"
        "filler: “cloth” → “towel”"
    ]
    assert str(correct("0", ["moon", "lid", "towel"], keep=False)) == "Nothing was changed."
    with pytest.raises(InputError, match="corrected since you opened it"):
        correct("0", keep=True, edition=1, title="Late")


def test_an_item_that_is_rated_again_keeps_the_old_ratings_beside_the_old_text(database):
    manage.create(STUDY, raters_per_item=2)
    manage.add_items(STUDY, items(1, gold=[5, 3, 1]))
    rate(rater("Anna"), value=by_filler)
    ben = rater("Ben")
    on_screen = rating_session.current(ben)
    assert correct("0", keep=False, sentence="Uncover the ___.").set_aside == 3
    with pytest.raises(InputError):
        rating_session.rate(ben, on_screen.filler_id, 2)
    assert manage.completion(STUDY).ratings == 0
    assert [turn.item.sentence for turn in rate(rater("Anna"))] == ["Uncover the ______."] * 3
    assert len(rate(ben)) == 3
    assert all_ratings()[6:] == [("0@1", *pair, counted.CORRECTED) for pair in OPINION.items()]
    loaded = data.load(STUDY)
    assert (loaded.corrected_items, loaded.set_aside, loaded.retired_items) == (1, 3, 0)
    (item,) = loaded.items.values()
    assert (item.id, item.gold) == ("0", (5, 3, 1))
    earlier = data.load(STUDY, with_retired=True).items[editing.find_item(STUDY, "0@1")]
    assert earlier.sentence == "Cover pot 0 with a ______."
    assert manage.add_items(STUDY, items(1)).new == 0
    assert editing.restore(STUDY, [editing.find_item(STUDY, "0@1")]) == 0


def test_a_new_filler_goes_to_those_who_had_finished_and_a_removed_one_keeps_its_ratings(database):
    study(1, raters_per_item=1)
    rate(rater("Anna"), value=by_filler)
    correct("0", ["lid", "moon"], keep=True)
    editing.add_filler(STUDY, editing.find_item(STUDY, "0"), "plate")
    far = manage.completion(STUDY)
    assert (far.complete, far.filled, far.wanted) == (0, 2, 3)
    assert [turn.filler for turn in rate(rater("Anna"), value=by_filler)] == ["plate"]
    assert all_ratings() == [
        ("0", "lid", 5, ""),
        ("0", "moon", 1, ""),
        ("0", "plate", 4, ""),
        ("0@1", "cloth", 3, counted.CORRECTED),
    ]


def test_a_correction_cannot_double_an_item_or_a_filler():
    study(2)
    with pytest.raises(InputError, match="the same as the item “1”"):
        correct("0", keep=True, sentence="Cover pot 1 with a ___.")
    with pytest.raises(InputError, match="given twice"):
        correct("0", ["lid", "lid"], keep=True)
    assert history("0").empty


def test_a_retired_item_goes_to_nobody_and_comes_back_whole(database):
    study(2, raters_per_item=2)
    rate(rater("Anna"), 3)
    rating_session.current(rater("Ben"))
    first = editing.find_items(STUDY, ["0"])
    assert (editing.retire(STUDY, first), editing.retire(STUDY, first)) == (1, 0)
    assert {turn.item.sentence for turn in rate(rater("Ben"))} == {"Cover pot 1 with a ______."}
    loaded = data.load(STUDY)
    assert (len(loaded.items), loaded.retired_items, len(loaded.ratings)) == (1, 1, 3)
    assert {row[3] for row in all_ratings() if row[0] == "0"} == {counted.RETIRED}
    editing.restore(STUDY, first)
    assert manage.completion(STUDY).ratings == 6
    assert history("0")["action"].tolist() == ["restored", "retired"]


def test_disputed_items_get_more_raters_until_they_are_adjudicated(database):
    study(3, raters_per_item=2)
    rate(rater("Anna"), value=lambda turn: 5)
    rate(
        rater("Ben"),
        value=lambda turn: 2 if turn.item.filled(turn.filler)[10:] == "1 with a moon." else 3,
    )
    disputed = editing.disputed(STUDY)
    assert disputed == editing.find_items(STUDY, ["1"])
    assert editing.ask_more(STUDY, disputed, 1) == 1
    assert manage.completion(STUDY).complete == 2
    assert {turn.item.sentence for turn in rate(rater("Cy"))} == {"Cover pot 1 with a ______."}
    (row,) = item_views.fillers(STUDY, Selection.DISPUTED).to_dict("records")
    assert (row["filler"], row["ratings"], row["wanted"]) == ("moon", 3, 3)
    assert (row["mean"], row["sd"]) == pytest.approx((10 / 3, 1.527525))
    editing.adjudicate(STUDY, disputed[0], "moon", 1.5, " too far ")
    assert editing.disputed(STUDY) == []
    decided = data.load(STUDY).fillers.dropna(subset="adjudicated")
    assert decided[["item", "filler", "adjudicated", "adjudication_note"]].values.tolist() == [
        ["1", "moon", 1.5, "too far"]
    ]
    with pytest.raises(InputError, match="from 1 to 5"):
        editing.adjudicate(STUDY, disputed[0], "moon", float("nan"))


def test_gold_and_extra_columns_stay_with_their_fillers(database):
    manage.create(STUDY)
    (item,) = items(1, columns={"list": "50%_A"})
    manage.add_items(STUDY, [replace(item, filler_columns=(("condition", ("a", "b", "c")),))])
    editing.set_gold(STUDY, editing.find_item(STUDY, "0"), {"moon": 1.5})
    correct("0", ["lid", "moon"], keep=True)
    loaded = data.load(STUDY)
    assert loaded.fillers["gold"].fillna(0).tolist() == [0, 1.5]
    assert loaded.columns.values.tolist() == [["50%_A", "a"], ["50%_A", "c"]]
    found = {text: len(item_views.fillers(STUDY, search=text)) for text in ("%_a MOON", "pot%0")}
    assert found == {"%_a MOON": 1, "pot%0": 0}


def test_an_earlier_wording_is_not_among_a_raters_items(database):
    study(2, raters_per_item=1)
    rate(rater("Anna"), 3)
    correct("0", keep=False, sentence="Uncover the ___.")
    assert rating_session.standing(rater("Ben")).total == 2


def test_scores_that_were_seen_stay_seen_when_a_typo_is_corrected(database):
    study(1)
    ratings.note_seen(items(1)[0], "Anna")
    correct("0", keep=True, sentence="Cover the pot 0 with a ___.")
    rate(rater("Anna")), rate(rater("Ben"))
    blind = data.load(STUDY).ratings.groupby("rater")["blind"].sum()
    assert blind.to_dict() == {"Anna": 0, "Ben": 3}
