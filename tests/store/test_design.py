"""A study's scale and its other rules."""

import pytest

from clozeplaus import study_rules
from clozeplaus.errors import InputError
from clozeplaus.items import Verdict
from clozeplaus.rating_scale import RatingScale
from clozeplaus.studies import data, manage, practice, prolific, quality
from tests.store.making import STUDY, items, rate, rater, study


def change(**typed):
    return manage.change(STUDY, **study_rules.parsed(manage.find(STUDY), typed))


@pytest.mark.parametrize(
    ("text", "bands", "tolerance"),
    [
        ("1-5", (2.5, 4), 1),
        ("1–7", (3.25, 5.5), 1.5),
        ("0 to 4", (1.5, 3), 1),
        ("0-1", (0.375, 0.75), 0.5),
    ],
)
def test_verdicts_and_checks_follow_the_scale(text, bands, tolerance):
    scale = RatingScale.parse(text)
    assert (scale.bands, quality.check_tolerance(scale)) == (bands, tolerance)
    means = bands[0], bands[0] + 0.01, bands[1]
    assert list(map(scale.verdict, means)) == list(Verdict)
    assert (scale.to_five(scale.low), scale.to_five(scale.high)) == (1, 5)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({"scale": "7-1"}, "lower and then a higher"),
        ({"scale": "0-100"}, "from 0 to 10"),
        ({"scale": "-3-3"}, "cannot run from -3 to 3"),
        ({"scale": "seven"}, "LOW-HIGH"),
        ({"labels": "a|b|c"}, "number of labels is 3"),
        ({"completion_url": "javascript:alert(1)"}, "not a web address"),
        ({"participant_questions": "How old are you?"}, "no name for its column"),
        ({"participant_questions": "age: A?\nAge: B?"}, "Two questions"),
        ({"required_percent": 101}, "from 0 to 100"),
    ],
)
def test_a_bad_rule_changes_nothing(typed, cause):
    before = manage.create(STUDY)
    with pytest.raises(InputError, match=cause):
        change(cap=3, **typed)
    assert manage.find(STUDY) == before


def test_known_answers_move_with_the_scale_until_the_first_rating(database):
    manage.create(STUDY)
    manage.add_items(STUDY, items(1, gold=[5, 3, 1.5]))
    practice.add(STUDY, "Stir with a ___.", "spoon", 5, "It is what spoons are for.")
    change(labels="awful, bad, fair, good, great")
    (note,) = change(scale="1-7")
    found = manage.find(STUDY)
    assert "mapped from 1–5 to 1–7" in note
    assert found.scale.point_labels == ("awful", "", "", "", "", "", "great")
    assert "7: they make complete sense" in found.guidelines
    assert data.load(STUDY).fillers["gold"].tolist() == [7, 4, 1.75]
    assert manage.practice(STUDY)[0].expected == 7
    rate(rater("Anna"), value=lambda turn: 7)
    assert change(labels="no|yes") == []
    for fixed in ({"scale": "1-5"}, {"latin_square": True}):
        with pytest.raises(InputError, match="create a new study"):
            change(**fixed)


def test_rules_come_back_from_their_typed_form():
    manage.create(STUDY)
    change(
        scale="0-2",
        labels="no, never||yes",
        participant_questions="age: Your age: roughly? | <30 | 30+",
    )
    rules = study_rules.changed(manage.find(STUDY))
    assert rules.participant_questions[0].options == ("<30", "30+")
    typed = study_rules.parsed(study_rules.DEFAULT_RULES, study_rules.typed(rules))
    assert study_rules.changed(study_rules.DEFAULT_RULES, **typed) == rules


@pytest.mark.parametrize(("latin_square", "places"), [(False, 8), (True, 23)])
def test_the_prolific_recipe_caps_the_work_and_counts_the_participants(latin_square, places):
    study(10, latin_square=latin_square)
    link = prolific.link("https://lab.example", prolific.set_up(STUDY, 4, "C0DE"))
    assert link.endswith(
        "&PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
    )
    assert manage.find(STUDY).completion_url.endswith("/submissions/complete?cc=C0DE")
    assert prolific.places(STUDY) == places
    assert len({turn.item.sentence for turn in rate(rater("First"))}) == 4
