"""The methods paragraph says what was recorded, and nothing else."""

import re
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest

from clozeplaus import scoring
from clozeplaus.rating_scale import RatingScale
from clozeplaus.report import fillers, methods
from clozeplaus.report.figures import Report
from clozeplaus.report.selection import Filters
from clozeplaus.store import spellings
from clozeplaus.studies import data, manage, practice, raters
from clozeplaus.studies import items as editing
from clozeplaus.studies.transfer import ratings as rating_files
from clozeplaus.study_rules import Question
from tests.report import study
from tests.report.study import ITEMS, RATINGS, SCORES, built, rho, summary
from tests.store import making
from tests.store.making import at_work, pilot, press, rate, rater


@pytest.fixture
def lab():
    """Three raters who count, one who was excluded and one who declined, on a 1-7 scale."""
    study.create(
        given=[],
        scores={"ngram-linear": SCORES["poor"], "tuned-base": SCORES["good"]},
        raters_per_item=4,
        scale=RatingScale(1, 7, ("odd", "natural")),
        consent="May we keep your ratings?",
        own_word=True,
        participant_questions=(Question("language", "Your first language?"),),
    )
    people = [("Anna", "Flour", "Dutch"), ("Ben", "flower", "dutch"), ("Cy", "salt.", "Thai")]
    for (name, word, language), row in zip(people, RATINGS + 1, strict=True):
        study.rate_in_person(name, row, word=word, answers={"language": language})
    study.rate_in_person("Dee", [7] * 36, word="zzz", answers={"language": "Thai"})
    raters.exclude(manage.find("pilot"), "Dee", "same person as anna")
    making.press(making.rater("Eve", "pilot"), "decline")


def test_the_methods_give_the_studys_own_facts(lab):
    report = built()
    text, today = methods.as_text(report), datetime.now(UTC)
    for fact in [
        "108 ratings by 3 raters of 36 fillers in 12 items (3 per filler), on a scale from 1 to 7",
        "(1 = odd, 7 = natural)",
        "All gave their consent",
        f"{today:%Y}, in a median of 2.0 seconds",
        "1 participant declined consent. We excluded 1 further rater, with 36 ratings",
        f"tuned-base, version {scoring.versions()['tuned-base']}, based on",
        "roberta-base (Liu et al., 2019)",
    ]:
        assert fact in text
    assert not re.search("anna|Latin square|practice|check item|random order", text, re.IGNORECASE)
    cited = ",".join(re.findall(r"\\citep\{(.*?)\}", methods.as_latex(report))).split(",")
    assert set(re.findall(r"@\w+\{(\w+)", methods.bibtex(report))) == set(cited)
    assert "devlin2019" not in cited

    dutch = summary("pilot", answers={"Language": "DUTCH"})
    assert (dutch["raters"], dutch["ratings"]) == (2, 72)
    assert dutch["models"]["tuned-base"]["spearman"] == rho(
        SCORES["good"], RATINGS[:2].mean(axis=0)
    )
    assert "narrowed to raters with Language = DUTCH" in dutch["methods"]

    spellings.merge(
        manage.find("pilot"), editing.find(manage.find("pilot"), "i0"), ["flower"], "flour"
    )
    first = fillers.typed_words(built())[0].words()
    assert [(one.text, one.people, one.is_filler) for one in first] == [
        ("flour", 2 / 3, False),
        ("salt", 1 / 3, True),
    ]
    assert fillers.typed_words(built(Filters(raters=("Cy",))))[0].typed == {"salt": 1}


def test_the_methods_cite_the_method_of_a_models_signal():
    study.create(scores={"pll:roberta-base": SCORES["good"]})
    report = built()
    assert "a pseudo-log-likelihood (Salazar et al., 2020; Kauf and" in methods.as_text(report)
    assert "{kauf2023," in methods.bibtex(report)


def test_the_methods_claim_no_procedure_for_imported_ratings():
    study.create(random_order=True, consent="May we?")
    text = methods.as_text(built())
    assert "After rating" not in text
    item_id = editing.find(manage.find("pilot"), "i0")
    editing.correct(
        manage.find("pilot"), item_id, replace(ITEMS[0], title="Soup"), keep_ratings=False
    )
    assert "1 item to be rated again, and set aside 9 ratings" in methods.as_text(built())
    assert "36 may have followed sight of models’ scores" in text
    assert not re.search("consent|random order|seconds|were asked", text)


def test_the_methods_say_how_intervals_and_tests_were_made():
    study.create()
    text = methods.as_text(built())
    for fact in ("expanded percentile", "jackknife over items", "within item", "t-test", "Holm’s"):
        assert fact in text


def test_no_figure_within_items_is_announced_where_each_has_one_rated_filler():
    study.create(given=np.where(np.arange(36) % 3, np.nan, RATINGS))
    text = methods.as_text(built())
    assert "we report Spearman" in text
    assert not re.search("within|top-1", text, re.IGNORECASE)


def paragraph():
    return methods.as_text(Report(data.load(pilot())))


def test_rules_that_came_later_are_claimed_only_where_they_held():
    making.study(2)
    rate(rater("Anna"))
    rate(rater("Ben"), 3)
    manage.change(pilot(), consent="May we?", random_order=True, question="Is {filler} odd?")
    practice.add(pilot(), "Stir with a ___.", "spoon", 5, "")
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
    making.study(1)
    tab = at_work(rater("Anna"))
    manage.change(pilot(), scale=RatingScale(labels=("no", "yes")))
    tab.rate(1)
    rate(rater("Anna"))
    assert "Very plausible) for 1 rating and" in paragraph()
    assert "(1 = no, 5 = yes) for 2 ratings." in paragraph()


def test_imported_ratings_get_neither_our_question_nor_a_date():
    making.study(1)
    rating_files.add(pilot(), b"rater,item,filler,rating,seconds\nX,0,lid,4,9\n", "r.csv")
    assert "The rating was imported from files." in paragraph()
    assert not [claim for claim in ("asked", "were given", "seconds") if claim in paragraph()]
    assert data.load(pilot()).ratings["time"].isna().all()
    rate(rater("Anna"), seconds=2)
    assert "3 were given on the study’s rating page and 1 was imported" in paragraph()
    assert "a median of 2.0 seconds" in paragraph()


def test_an_exclusion_outlasts_its_raters_erasure():
    making.study(1, raters_per_item=4)
    for name in ("Anna", "Ben", "Cleo"):
        rate(rater(name))
    assert "No rater was excluded." in paragraph()
    raters.exclude(pilot(), "Ben", "careless")
    raters.erase(pilot(), "Ben")
    assert "We excluded 1 further rater whose data were later erased." in paragraph()
    assert not [claim for claim in ("No rater", "withdrew") if claim in paragraph()]


def test_erasure_takes_back_neither_a_refusal_nor_an_exclusion_before_any_rating():
    making.study(1, consent="May we?")
    for name, answer in {"Anna": "agree", "Ben": "decline"}.items():
        press(rater(name), answer)
    rate(rater("Anna"))
    raters.exclude(pilot(), rater("Cleo").name, "too young")
    for name in ("Ben", "Cleo"):
        raters.erase(pilot(), name)
    assert "1 participant declined consent. We excluded 1 further rater whose" in paragraph()


def test_a_correction_is_reported_only_if_it_came_after_a_rating():
    def correct(*fillers):
        stored = editing.stored(found, editing.find(found, "0"))
        editing.correct(found, stored.id, editing.reworded(stored.item, fillers), keep_ratings=True)

    making.study(1)
    found = pilot()
    correct("lid", "clotth", "moon")
    rate(rater("Anna"))
    assert "After rating had begun" not in paragraph()
    correct("lid", "cloth", "moon")
    assert "After rating had begun, we corrected typos in 1 item." in paragraph()
    correct("lid", "cloth", "plate")
    assert "fillers of 1 item, and set aside 1 rating of earlier wordings." in paragraph()


def test_a_simulated_study_has_no_paragraph():
    making.study(1, simulated=True)
    rate(rater("Anna"))
    assert paragraph() == ""
    assert manage.headline(pilot(), manage.completion(pilot())).startswith("Simulated")
