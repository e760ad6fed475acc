"""What a lead does to items: corrections, retiring, more raters, gold, adjudication, own words."""

from dataclasses import replace

import pytest

from clozeplaus.errors import InputError
from clozeplaus.items import make_item
from clozeplaus.store import counted, scores, wordings
from clozeplaus.store.db.database import reading
from clozeplaus.store.item_summaries import Selection
from clozeplaus.store.records import Exclusion
from clozeplaus.studies import data, manage, ratings
from clozeplaus.studies import items as study_items
from tests.store.files import add_scores, correct, pilot, score_values
from tests.store.making import (
    STUDY,
    at_work,
    current,
    items,
    rate,
    rater,
    result,
    stored_ratings,
    study,
)

OPINION = {"lid": 5, "cloth": 3, "moon": 1}


def by_filler(turn):
    return OPINION.get(turn.filler, 4)


def corrected():
    with reading() as connection:
        return wordings.after_rating(connection, pilot().id)


def all_ratings():
    return list(map(tuple, stored_ratings()[["item", "filler", "value", "reason"]].to_numpy()))


def history(label):
    return study_items.detail(pilot(), study_items.find(pilot(), label)).history


def test_a_typo_keeps_its_ratings_and_loses_its_scores(database):
    study(1, raters_per_item=1)
    rate(rater("Anna"), value=by_filler)
    stored = study_items.stored(pilot(), study_items.find(pilot(), "0"))
    scores.save(pilot().id, [stored], [result(stored.item)])
    assert len(data.load(pilot()).scores) == 3
    done = correct("0", ["lid", "cloht", "moon"], keep=True, sentence="Cover the pot 0 with a ___.")
    assert str(done) == "Item corrected. Ratings kept: 3."
    assert all_ratings() == [("0", "lid", 5, ""), ("0", "cloht", 3, ""), ("0", "moon", 1, "")]
    assert data.load(pilot()).scores.empty
    assert manage.completion(pilot()).complete == 1
    assert history("0")["detail"].tolist() == [
        "sentence: “Cover pot 0 with a ______.” → “Cover the pot 0 with a ______.”\n"
        "filler: “cloth” → “cloht”"
    ]
    assert str(correct("0", ["moon", "lid", "cloht"], keep=False)) == "Nothing was changed."
    with pytest.raises(InputError, match="corrected since you opened it"):
        correct("0", keep=True, edition=1, title="Late")


def test_an_item_that_is_rated_again_keeps_the_old_ratings_beside_the_old_text(database):
    manage.create(STUDY, raters_per_item=2)
    manage.add_items(pilot(), items(1, gold=[5, 3, 1]))
    rate(rater("Anna"), value=by_filler)
    ben = rater("Ben")
    open_tab = at_work(ben)
    assert str(correct("0", keep=False, sentence="Uncover the ___.")) == (
        "Item corrected. Ratings set aside: 3. Its gold scores stay: check that they still hold."
    )
    assert open_tab.press("rate", value=2).kind != "saved"
    assert manage.completion(pilot()).ratings == 0
    assert [turn.item.sentence for turn in rate(rater("Anna"))] == ["Uncover the ______."] * 3
    assert len(rate(ben)) == 3
    assert all_ratings()[6:] == [("0@1", *pair, counted.CORRECTED) for pair in OPINION.items()]
    loaded = data.load(pilot())
    assert (corrected().rated_again, loaded.set_aside, loaded.retired_items) == (1, 3, 0)
    (item,) = loaded.items.values()
    assert (item.id, item.gold) == ("0", (5, 3, 1))
    earlier = study_items.detail(pilot(), study_items.find(pilot(), "0@1")).stored.item
    assert earlier.sentence == "Cover pot 0 with a ______."
    assert manage.add_items(pilot(), items(1)).new == 0
    assert study_items.restore(pilot(), [study_items.find(pilot(), "0@1")]) == 0


def test_a_new_filler_goes_to_those_who_had_finished_and_a_removed_one_keeps_its_ratings(database):
    study(1, raters_per_item=1)
    rate(rater("Anna"), value=by_filler)
    correct("0", ["lid", "moon"], keep=True)
    study_items.add_filler(pilot(), study_items.find(pilot(), "0"), "plate")
    far = manage.completion(pilot())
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
    current(rater("Ben"))
    first = study_items.find_all(pilot(), ["0"])
    assert (study_items.retire(pilot(), first), study_items.retire(pilot(), first)) == (1, 0)
    assert {turn.item.sentence for turn in rate(rater("Ben"))} == {"Cover pot 1 with a ______."}
    loaded = data.load(pilot())
    assert (len(loaded.items), loaded.retired_items, len(loaded.ratings)) == (1, 1, 3)
    assert {row[3] for row in all_ratings() if row[0] == "0"} == {counted.RETIRED}
    study_items.restore(pilot(), first)
    assert manage.completion(pilot()).ratings == 6
    assert history("0")["action"].tolist() == ["restored", "retired"]


def test_disputed_items_get_more_raters_until_they_are_adjudicated(database):
    study(3, raters_per_item=2)
    rate(rater("Anna"), value=lambda turn: 5)
    rate(
        rater("Ben"),
        value=lambda turn: 2 if turn.item.filled(turn.filler)[10:] == "1 with a moon." else 3,
    )
    disputed = study_items.disputed(pilot())
    assert disputed == study_items.find_all(pilot(), ["1"])
    assert study_items.ask_more(pilot(), disputed, 1) == 1
    assert manage.completion(pilot()).complete == 2
    assert {turn.item.sentence for turn in rate(rater("Cy"))} == {"Cover pot 1 with a ______."}
    (row,) = study_items.fillers(pilot(), Selection.DISPUTED).to_dict("records")
    assert (row["filler"], row["ratings"], row["wanted"]) == ("moon", 3, 3)
    assert (row["mean"], row["sd"]) == pytest.approx((10 / 3, 1.527525))
    study_items.adjudicate(pilot(), disputed[0], "moon", 1.5, " too far ")
    assert study_items.disputed(pilot()) == []
    decided = data.load(pilot()).fillers.dropna(subset="adjudicated")
    assert decided[["item", "filler", "adjudicated", "adjudication_note"]].values.tolist() == [
        ["1", "moon", 1.5, "too far"]
    ]
    with pytest.raises(InputError, match="from 1 to 5"):
        study_items.adjudicate(pilot(), disputed[0], "moon", float("nan"))


def test_gold_and_extra_columns_stay_with_their_fillers(database):
    manage.create(STUDY)
    (item,) = items(1, columns={"list": "50%_A"})
    manage.add_items(pilot(), [replace(item, filler_columns=(("condition", ("a", "b", "c")),))])
    study_items.set_gold(pilot(), study_items.find(pilot(), "0"), {"moon": 1.5})
    correct("0", ["lid", "moon"], keep=True)
    loaded = data.load(pilot())
    assert loaded.fillers["gold"].fillna(0).tolist() == [0, 1.5]
    assert loaded.columns.values.tolist() == [["50%_A", "a"], ["50%_A", "c"]]
    found = {text: len(study_items.fillers(pilot(), search=text)) for text in ("%_a MOON", "pot%0")}
    assert found == {"%_a MOON": 1, "pot%0": 0}


def test_an_earlier_wording_is_not_among_a_raters_items(database):
    study(2, raters_per_item=2)
    rate(rater("Anna"), 3)
    correct("0", keep=False, sentence="Uncover the ___.")
    assert at_work(rater("Ben")).screen["total"] == 2


def test_scores_that_were_seen_stay_seen_when_a_typo_is_corrected(database):
    study(1)
    ratings.note_seen(items(1)[0], "Anna")
    correct("0", keep=True, sentence="Cover the pot 0 with a ___.")
    rate(rater("Anna")), rate(rater("Ben"))
    blind = data.load(pilot()).ratings.groupby("rater")["blind"].sum()
    assert blind.to_dict() == {"Anna": 0, "Ben": 3}


@pytest.mark.parametrize(
    ("pairs", "expected"),
    [
        ("watr/water|teh cup/the cup|teabag/tea bag|Cafe/café|tyre/tire|colour/color", True),
        ("grey/gray|litre/liter|tomatos/tomatoes|brocolli/broccoli|T-shirt/t shirt", True),
        ("gravel/butter|jam/ham|salt/malt|safe/unsafe|cup/cups|lid/the lid|a/b", False),
        ("travelled/traveled|organise/organize|foetus/fetus|quinao/quinoa|yoghurt/yogurt", True),
        ("dessert/desert|diner/dinner|shoe/she|tier/tire|pray/prey|chili/chilly|of/off", False),
        ("unpeeled/peeled|deseeded/seeded|Tom/Tim|Iran/Iraq|Austria/Australia", False),
        ("10 g/100 g|1.5 l/15 l|-5/5|+/-|C++/C#|hot water/cold water", False),
    ],
)
def test_what_counts_as_a_respelled_filler(pairs, expected):
    for pair in pairs.split("|"):
        assert wordings.is_respelling(*pair.split("/")) is expected, pair


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("pour teh watr form a pot over the______", True),
        ("Pour water from pot over the ______.", True),
        ("Poor the boiling water from a pot over the ______.", True),
        ("Pour the water from a not over the ______.", False),
        ("Never pour the water from a pot over the ______.", False),
        ("Don’t pour the water from a pot over the ______.", False),
        ("Pour the oil from a pot over the ______.", False),
        ("Pour the water from a pot under the ______.", False),
        ("Pour the ______ from a pot over the water.", False),
    ],
)
def test_what_counts_as_a_typo_in_a_sentence(sentence, expected):
    assert wordings.is_typo_fix(sentence, "Pour the water from a pot over the ______.") is expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("pour pour teh watr in a cup over a ___", True),
        ("Pour the boiling water in a cup over the ___.", False),
        ("Pour the water in a cap over the ___.", False),
    ],
)
def test_what_is_called_a_typo_without_the_leads_word_for_it(sentence, expected):
    texts = sentence, "Pour the water in a cup over the ___."
    assert wordings.has_only_typos(*(make_item(text, ["tea"]) for text in texts)) is expected


def test_another_filler_gets_nothing_of_the_one_whose_place_it_takes(database):
    manage.create(STUDY)
    manage.add_items(pilot(), [make_item("Spread ___.", ["jamm", "gravel"], id="x", gold=[5, 1])])
    rate(rater("Anna"), value=lambda turn: 1 if turn.filler == "gravel" else 5)
    add_scores("x_1\t9\nx_2\t-9\n")
    done = correct("x", ["jam", "butter"], keep=True)
    assert str(done) == "Item corrected. Ratings kept: 1. Ratings set aside: 1."
    assert all_ratings() == [("x", "jam", 5, ""), ("x@1", "gravel", 1, counted.CORRECTED)]
    assert study_items.stored(pilot(), study_items.find(pilot(), "x")).gold == (5, None)
    assert score_values() == {("x", "jam"): 9}
    assert [turn.filler for turn in rate(rater("Anna"))] == ["butter"]


def test_ratings_cannot_be_kept_for_another_sentence():
    study(1)
    rate(rater("Anna"))
    with pytest.raises(InputError, match="more than a typo"):
        correct("0", keep=True, sentence="Never cover pot 0 with a ___.")
    assert history("0").empty


def test_only_a_correction_after_a_rating_is_a_change():
    study(4)
    correct("0", keep=True, sentence="Cover the pot 0 with a ___.")
    correct("1", ["hat"], keep=True, sentence="Wear a ___.")
    assert corrected() == wordings.Corrected(0, 0, 0)
    rate(rater("Anna"))
    correct("0", keep=True, sentence="Cover pot 0 with the ___.")
    correct("2", ["lid", "cloth"], keep=True)
    correct("3", keep=False, title="Soup")
    correct("3", keep=True, title="Soups")
    assert corrected() == wordings.Corrected(respelled=1, changed=1, rated_again=1)


def test_leaving_a_rating_out_is_in_the_items_history(database):
    study(1)
    rate(rater("Anna"))
    for why in Exclusion(note="a slip"), None:
        study_items.leave_out(pilot(), study_items.find(pilot(), "0"), "lid", "Anna", why)
    assert history("0")["action"].tolist() == ["rating counted again", "rating left out"]
    assert history("0")["detail"].str.startswith("Anna, “lid”").all()


def test_an_item_that_score_sends_again_stays_one_item(database):
    default = manage.find(manage.DEFAULT_STUDY)
    first, more = (make_item("Boil the watr in a ___.", own) for own in (["pot"], ["pot", "hat"]))
    assert ratings.send(default, first) == "The item is added."
    ratings.save_seen_ratings(first, result(first), "Anna", {"pot": 5})
    study_items.set_gold(default, study_items.find(default, "1"), {"pot": 5})
    fixed = study_items.reworded(first, sentence="Boil the water in a ___.")
    study_items.correct(default, study_items.find(default, "1"), fixed, keep_ratings=True)
    assert "1 more filler" in ratings.send(default, more)
    assert ratings.send(default, first) == "The study has this item already."
    ratings.save_seen_ratings(more, result(more), "Anna", {"pot": 4, "hat": 1})
    loaded = data.load(default)
    assert [item.fillers for item in loaded.items.values()] == [("pot", "hat")]
    assert loaded.ratings["rating"].tolist() == [4, 1]
    assert ratings.seen_ratings(more, "Anna") == {"pot": 4, "hat": 1}


def test_an_articles_places_that_are_sent_again_stay_one_item_each():
    study(2)
    said = ratings.send(pilot(), *items(3, fillers=["lid", "hat"]))
    assert said == "Items added: 1. Already in the study: 2. They gain 2 fillers."
    assert [len(item.fillers) for item in data.load(pilot()).items.values()] == [4, 4, 2]
