"""The methods paragraph says what was recorded, and nothing else."""

from clozeplaus.rating_scale import RatingScale
from clozeplaus.report import methods
from clozeplaus.report.figures import Report
from clozeplaus.studies import data, items, manage, practice, raters
from clozeplaus.studies.transfer import ratings as rating_files
from tests.store.making import STUDY, at_work, pilot, press, rate, rater, study


def paragraph():
    return methods.as_text(Report(data.load(pilot())))


def test_rules_that_came_later_are_claimed_only_where_they_held():
    study(2)
    rate(rater("Anna"))
    rate(rater("Ben"), 3)
    manage.change(pilot(), consent="May we?", random_order=True, question="Is {filler} odd?")
    practice.add(manage.find(STUDY), "Stir with a ___.", "spoon", 5, "")
    before = paragraph()
    assert "Raters were asked “How plausible is “[filler]” here?” (1 = Very implausible" in before
    assert not [claim for claim in ("consent", "random", "practice", "odd") if claim in before]
    for name in ("Ben", "Cleo"):
        press(rater(name), "agree")
        rate(rater(name))
    text = paragraph()
    for fact in (
        "5 = Very plausible) for 9 ratings and “Is [filler] odd?”",
        "1 of the 3 raters gave their consent before giving these ratings.",
        "1 of the 3 raters gave their consent after they had begun.",
        "1 of the 3 raters began with 1 practice item.",
        "random order for each rater, for 9 of the 18 ratings.",
    ):
        assert fact in text
    press(rater("Anna"), "decline")
    assert "analysed 12 ratings by 2 raters" in paragraph()
    assert "1 participant declined consent." in paragraph()


def test_a_rating_belongs_to_the_labels_that_its_screen_showed():
    study(1)
    tab = at_work(rater("Anna"))
    manage.change(pilot(), scale=RatingScale(labels=("no", "yes")))
    tab.rate(1)
    rate(rater("Anna"))
    assert "Very plausible) for 1 rating and" in paragraph()
    assert "(1 = no, 5 = yes) for 2 ratings." in paragraph()


def test_imported_ratings_get_neither_our_question_nor_a_date():
    study(1)
    rating_files.add(
        manage.find(STUDY), b"rater,item,filler,rating,seconds\nX,0,lid,4,9\n", "r.csv"
    )
    assert "The rating was imported from files." in paragraph()
    assert not [claim for claim in ("asked", "were given", "seconds") if claim in paragraph()]
    assert data.load(pilot()).ratings["time"].isna().all()
    rate(rater("Anna"), seconds=2)
    assert "3 were given on the study’s rating page and 1 was imported" in paragraph()
    assert "a median of 2.0 seconds" in paragraph()


def test_an_exclusion_outlasts_its_raters_erasure():
    study(1, raters_per_item=4)
    for name in ("Anna", "Ben", "Cleo"):
        rate(rater(name))
    assert "No rater was excluded." in paragraph()
    raters.exclude(pilot(), "Ben", "careless")
    raters.erase(pilot(), "Ben")
    assert "We excluded 1 further rater whose data were later erased." in paragraph()
    assert not [claim for claim in ("No rater", "withdrew") if claim in paragraph()]


def test_erasure_takes_back_neither_a_refusal_nor_an_exclusion_before_any_rating():
    study(1, consent="May we?")
    for name, answer in {"Anna": "agree", "Ben": "decline"}.items():
        press(rater(name), answer)
    rate(rater("Anna"))
    raters.exclude(pilot(), rater("Cleo").name, "too young")
    for name in ("Ben", "Cleo"):
        raters.erase(pilot(), name)
    assert "1 participant declined consent. We excluded 1 further rater whose" in paragraph()


def test_a_correction_is_reported_only_if_it_came_after_a_rating():
    def correct(*fillers):
        stored = items.stored(found, items.find(found, "0"))
        items.correct(found, stored.id, items.reworded(stored.item, fillers), keep_ratings=True)

    study(1)
    found = manage.find(STUDY)
    correct("lid", "clotth", "moon")
    rate(rater("Anna"))
    assert "After rating had begun" not in paragraph()
    correct("lid", "cloth", "moon")
    assert "After rating had begun, we corrected typos in 1 item." in paragraph()
    correct("lid", "cloth", "plate")
    assert "fillers of 1 item, and set aside 1 rating of earlier wordings." in paragraph()


def test_a_simulated_study_has_no_paragraph():
    study(1, simulated=True)
    rate(rater("Anna"))
    assert paragraph() == ""
    assert manage.headline(manage.find(STUDY), manage.completion(pilot())).startswith("Simulated")
