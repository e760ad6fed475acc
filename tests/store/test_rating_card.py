"""What the Rate page's card is told, press by press."""

import json
from dataclasses import replace

import pytest
from sqlalchemy import event, func, select

from clozeplaus.items import make_item
from clozeplaus.rating_scale import RatingScale
from clozeplaus.store import schema, snapshots, standing
from clozeplaus.store.db import database as store
from clozeplaus.store.records import PracticeItem, Question, StudyStatus
from clozeplaus.store.schema import rater_tables, work_tables
from clozeplaus.studies import admission, data, editing, manage, raters
from tests.store.making import STUDY, items, study
from tests.store.tabs import Tab

pytestmark = pytest.mark.usefixtures("database")

PRACTICE = PracticeItem(make_item("Drink a glass of ___.", ["sand"]), 1, "Nobody drinks sand.")
QUESTIONS = (Question("language", "First language?"), Question("age", "Age?", ("young", "old")))


def rows(table):
    with store.reading() as connection:
        return connection.execute(select(table)).all()


def row_counts():
    with store.reading() as connection:
        tables = schema.metadata.tables.items()
        return {name: connection.scalar(select(func.count()).select_from(t)) for name, t in tables}


def lab_study():
    study(2, consent="I agree to rate.", participant_questions=QUESTIONS, own_word=True)
    manage.change(STUDY, completion_code="C0DE", completion_url="https://example.org/done")
    manage.set_practice(STUDY, [PRACTICE])


def test_a_press_is_one_transaction_and_can_be_sent_twice():
    study(2)
    tab, commits = Tab.of("Anna"), []
    event.listen(store.engine(), "commit", commits.append)
    for _ in range(4):
        before = tab.screen
        tab.rate(1, 4)
        after, tab.screen = tab.screen, before
        tab.rate(1, 4)
        assert tab.screen["fillers"] == after["fillers"]
    assert len(commits) == 8
    assert len(rows(rater_tables.ratings)) == 4
    assert rows(rater_tables.history) == []


def test_a_long_studys_total_is_counted_anew_now_and_then(monkeypatch):
    monkeypatch.setattr(standing, "_MANY", 3)
    monkeypatch.setattr(standing, "_RECOUNT_EVERY", 2)
    study(9)
    tab = Tab.of("Anna")
    manage.add_items(STUDY, items(1, start=9))
    tab.rate(3)
    assert tab.screen["count"] == "1 of 9 items done"
    tab.rate(3)
    assert tab.screen["count"] == "2 of 10 items done"


def test_a_stale_tab_overwrites_nothing_until_the_rater_confirms():
    study(1)
    first, second = Tab.of("Anna"), Tab.of("Anna")
    first.rate(1, 5)
    status = second.press("rate", value=1, comment="odd")
    assert status.text == "Not saved. You rated that filler 5 in another window."
    assert (second.screen["given"], rows(rater_tables.ratings)[0].value) == (5, 5)
    assert snapshots.flagged(manage.find(STUDY).id)["comment"].tolist() == ["odd"]
    second.rate(1, 1)
    assert rows(rater_tables.ratings)[0].value == 1


@pytest.mark.parametrize("keep_ratings", [True, False])
def test_a_press_on_a_wording_that_was_corrected_is_not_saved(keep_ratings):
    study(1)
    tab = Tab.of("Anna")
    tab.rate(1)
    new = replace(items(1)[0], sentence="Cover the pan with a ______.")
    editing.correct(STUDY, tab.screen["item"], new, keep_ratings=keep_ratings)
    assert "just corrected" in tab.press("rate", value=5).text
    assert tab.screen["before"] == "Cover the pan with a "
    tab.rate(2 if keep_ratings else 3)
    assert tab.screen["count"] == "1 of 1 item done"
    assert data.load(STUDY).ratings.query("not excluded")["rating"].tolist() == [3, 3, 3]


def test_consent_questions_practice_and_an_own_word_come_before_any_filler():
    lab_study()
    token = raters.open_link(STUDY)
    tab = Tab(open=token, participant="p1", prolific_study="s1", prolific_session="{{%X%}}")
    assert tab.press("answer", answers={"language": "Welsh"}).kind == "problem"
    tab.press("decline")
    assert tab.screen["headline"] == "You chose not to take part"
    assert rows(rater_tables.raters)[0].consented is False
    tab.press("reconsider")
    manage.change(STUDY, consent="I agree to rate, unpaid.")
    assert "read it again" in tab.press("agree").text
    tab.press("agree")
    assert tab.press("answer", answers={"age": "middling"}).kind == "problem"
    tab.press("answer", answers={"language": " Welsh ", "age": ""})
    assert (tab.screen["expected"], tab.screen["count"]) == (1, "Practice 1 of 1")
    assert rows(work_tables.assignments) == []
    tab.press("practised")
    assert tab.screen["kind"] == "word"
    assert "lid" not in json.dumps({**tab.screen, "guidelines": ""})
    assert tab.press("word", text=" ").kind == "problem"
    second_tab = Tab(open=token, participant="P1")
    tab.press("word", text="big  plate")
    second_tab.press("word", text="lid")
    assert second_tab.screen["fillers"] == tab.screen["fillers"]

    (stored,) = rows(rater_tables.raters)
    assert (stored.consented, stored.consent_text) == (True, "I agree to rate, unpaid.")
    assert (stored.prolific_study, stored.prolific_session) == ("s1", None)
    assert [row.text for row in rows(work_tables.own_words)] == ["big plate"]
    answers = {row.question: row.answer for row in rows(rater_tables.answers)}
    assert answers == {"language": "Welsh", "age": ""}


def test_the_studys_question_and_scale_are_the_cards():
    study(1, question="Is {filler} natural?", scale=RatingScale(0, 2, ("Odd", "Natural")))
    tab = Tab.of("Anna")
    assert tab.screen["scale"] == [(0, "Odd"), (1, ""), (2, "Natural")]
    assert all(one["question"] == f"Is {one['text']} natural?" for one in tab.screen["fillers"])
    assert "not a rating" in tab.press("rate", value=3).text
    assert tab.press("rate", value=0).text == "✓ Saved: 0, odd"
    tab.press("back")
    assert tab.screen["given"] == 0


def test_a_preview_shows_a_draft_from_start_to_end_and_stores_nothing():
    lab_study()
    manage.change(STUDY, status=StudyStatus.DRAFT, latin_square=True)
    before, tab, kinds = row_counts(), Tab(preview=raters.preview_token(STUDY)), []
    for action in ("agree", "answer", "practised", "word", "rate", "back", "flag", "rate", "skip"):
        tab.press(action)
        kinds.append(tab.screen["kind"])
    assert " ".join(kinds) == "questions practice word rate word rate rate word ending"
    assert tab.screen["code"] == "C0DE"
    assert row_counts() == before
    assert Tab(preview="99").screen["headline"] == "This link does not work"


def test_erasing_leaves_nothing_of_a_participant_and_frees_their_items():
    lab_study()
    manage.change(STUDY, raters_per_item=1)
    token, before = raters.open_link(STUDY), row_counts()

    def begin(participant):
        tab = Tab(open=token, participant=participant)
        for action in ("agree", "answer", "practised", "word"):
            tab.press(
                action,
                answers={"language": "Welsh", "age": "old"},
                comment="",
                text=manage.find(STUDY).consent,
            )
        return tab

    tab = begin("p1")
    first_item = tab.screen["item"]
    tab.press("rate", value=1, comment="odd")
    tab.rate(2), tab.press("back"), tab.rate(1, 5)
    raters.erase(STUDY, "p1")
    assert tab.press("word", text="lid").kind == "problem"
    assert "no record of “p1”" in tab.screen["advice"]
    assert row_counts() == before
    raters.invite(STUDY, "A slip"), raters.erase(STUDY, "A slip")
    assert manage.find(STUDY).withdrawals == 1
    assert begin("p2").screen["item"] == first_item


def test_skipping_keeps_the_total_and_does_not_earn_the_code():
    study(5, completion_code="C0DE")
    manage.add_items(STUDY, items(1, start=9, gold=[5, 3, 1]), checks=True)
    tab = Tab.of("Anna")
    tab.rate(3)
    while tab.screen["kind"] == "rate":
        assert tab.screen["total"] == 6
        tab.press("skip")
    assert tab.screen["count"] == "1 of 6 items done, 5 skipped"
    assert "Finish 4 more to get the completion code" in tab.screen["advice"]
    assert "code" not in tab.screen
    tab.press("unskip")
    tab.rate(12), tab.press("skip")
    assert (tab.screen["count"], tab.screen["code"]) == ("5 of 6 items done, 1 skipped", "C0DE")


def test_skipped_items_that_others_finished_stay_skipped():
    study(2, raters_per_item=1, completion_code="C0DE")
    tab = Tab.of("Anna")
    tab.rate(3), tab.press("skip"), Tab.of("Ben").rate(3)
    assert "Other raters have taken" in tab.press("unskip").text
    assert (tab.screen["count"], "code" in tab.screen) == ("1 of 2 items done, 1 skipped", False)
    manage.change(STUDY, required_percent=50)
    assert Tab.of("Anna").screen["code"] == "C0DE"


def test_each_ending_says_what_happened():
    def ending(tab):
        return tab.screen["headline"], tab.screen.get("code")

    study(2, raters_per_item=1, status=StudyStatus.DRAFT, completion_code="C0DE")
    token = raters.open_link(STUDY)
    assert ending(Tab(open=token, participant="early")) == ("This study is not open yet", None)
    assert raters.list_raters(STUDY) == []
    manage.change(STUDY, status=StudyStatus.OPEN)
    anna, worker = Tab.of("Anna"), Tab(open=token, participant="worker")
    worker.rate(1), anna.rate(3)
    assert ending(anna) == ("You have finished. Thank you!", "C0DE")
    late = Tab(open=token, participant="late")
    assert ending(late) == ("There is nothing for you to rate", None)
    assert "return the task" in late.screen["advice"]
    assert "count" not in late.screen

    manage.change(STUDY, status=StudyStatus.CLOSED)
    assert worker.press("rate", value=3).text == "Not saved. The study is not open."
    assert ending(worker) == ("This study has closed", None)
    assert ending(Tab.of("Anna")) == ("This study has closed", "C0DE")
    raters.exclude(STUDY, "Anna", "careless")
    assert ending(Tab.of("Anna")) == ("Your part in this study has ended", None)
    raters.close_link(STUDY)
    worker.press("open")
    assert "send the researcher a message" in worker.screen["advice"]


def test_inviting_a_name_from_the_open_link_makes_another_rater():
    study(2)
    token = raters.open_link(STUDY)
    stranger = Tab(open=token, participant="Zoe")
    stranger.rate(1, 1)
    assert "kept apart" in raters.invite_notes(STUDY, ["zoe", "Anna"])[0]
    Tab.of("Zoe").rate(3, 5)
    stranger.rate(2, 1)
    given = data.load(STUDY).ratings.groupby("rater")["rating"].agg(list).to_dict()
    assert given == {"Zoe": [5, 5, 5], "Zoe (open link)": [1, 1, 1]}


def test_the_open_link_limits_who_enrols_how_many_and_how_fast(monkeypatch):
    study(1, max_participants=2)
    token = raters.open_link(STUDY)
    assert "control characters" in Tab(open=token, participant="a\x1b[2J").screen["advice"]
    Tab(open=token, participant="first")
    with monkeypatch.context() as patch, pytest.raises(admission.BusyError):
        patch.setattr(admission, "ENROLMENTS_A_MINUTE", 1)
        Tab(open=token, participant="second")
    Tab(open=token, participant="second")
    assert "all the participants" in Tab(open=token, participant="third").screen["advice"]
    assert Tab(open=token, participant="first").screen["kind"] == "rate"
