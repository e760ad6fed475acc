"""The methods paragraph and its references."""

import re
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from clozeplaus import scoring
from clozeplaus.rating_scale import RatingScale
from clozeplaus.report import fillers, methods
from clozeplaus.report.selection import Filters
from clozeplaus.store import spellings
from clozeplaus.studies import items as editing
from clozeplaus.studies import manage, raters
from clozeplaus.study_rules import Question
from tests.report import study
from tests.report.study import ITEMS, RATINGS, SCORES, built, rho, summary
from tests.store import making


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
