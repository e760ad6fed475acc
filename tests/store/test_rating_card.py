"""What the Rate page's card is told, press by press."""

import json
from dataclasses import replace

import pytest
from sqlalchemy import event, func, select

from clozeplaus.items import make_item
from clozeplaus.rating_scale import RatingScale
from clozeplaus.store import items as stored_items
from clozeplaus.store import rater_tallies, schema
from clozeplaus.store import studies as stored_studies
from clozeplaus.store.assignment import queue
from clozeplaus.store.db import database as store
from clozeplaus.store.records import PracticeItem
from clozeplaus.studies import data, manage, raters
from clozeplaus.studies import items as study_items
from clozeplaus.studies.rate import admission, replies
from clozeplaus.studies.rate.messages import Press
from clozeplaus.study_rules import Question, StudyStatus
from tests.store.making import items, pilot, study
from tests.store.tabs import Tab, press_on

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
    manage.change(pilot(), completion_code="C0DE", completion_url="https://example.org/done")
    stored_studies.set_practice(pilot().id, [PRACTICE])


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
    assert len(rows(schema.ratings)) == 4
    assert rows(schema.history) == []


def test_a_long_studys_total_is_counted_anew_now_and_then(monkeypatch):
    monkeypatch.setattr(queue, "_MANY_LEFT", 3)
    monkeypatch.setattr(queue, "_RECOUNT_EVERY", 2)
    study(9)
    tab = Tab.of("Anna")
    manage.add_items(pilot(), items(1, start=9))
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
    assert (second.screen["given"], rows(schema.ratings)[0].value) == (5, 5)
    assert rater_tallies.flagged(pilot().id)["comment"].tolist() == ["odd"]
    second.rate(1, 1)
    assert rows(schema.ratings)[0].value == 1


@pytest.mark.parametrize("keep_ratings", [True, False])
def test_a_press_on_a_wording_that_was_corrected_is_not_saved(keep_ratings):
    study(1)
    tab = Tab.of("Anna")
    tab.rate(1)
    new = replace(items(1)[0], sentence="Cover pots 0 with a ______.")
    study_items.correct(pilot(), tab.screen["item"], new, keep_ratings=keep_ratings)
    assert "just corrected" in tab.press("rate", value=5).text
    assert tab.screen["before"] == "Cover pots 0 with a "
    tab.rate(2 if keep_ratings else 3)
    assert tab.screen["count"] == "1 of 1 item done"
    assert data.load(pilot()).ratings.query("not excluded")["rating"].tolist() == [
        3,
        3,
        3,
    ]


def test_consent_questions_practice_and_an_own_word_come_before_any_filler():
    lab_study()
    token = raters.open_link(pilot())
    tab = Tab(open=token, participant="p1", prolific_study="s1", prolific_session="{{%X%}}")
    assert tab.press("answer", answers={"language": "Welsh"}).kind == "problem"
    tab.press("decline")
    assert tab.screen["headline"] == "You chose not to take part"
    assert rows(schema.raters) == []
    tab.press("reconsider")
    manage.change(pilot(), consent="I agree to rate, unpaid.")
    assert "read it again" in tab.press("agree").text
    tab.press("agree")
    assert tab.press("answer", answers={"age": "middling"}).kind == "problem"
    tab.press("answer", answers={"language": " Welsh ", "age": ""})
    assert (tab.screen["expected"], tab.screen["count"]) == (1, "Practice 1 of 1")
    assert rows(schema.assignments) == []
    tab.press("practised")
    assert tab.screen["kind"] == "word"
    assert "lid" not in json.dumps({**tab.screen, "guidelines": ""})
    assert tab.press("word", text=" ").kind == "problem"
    second_tab = Tab(open=token, participant="P1")
    tab.press("word", text="big  plate")
    assert "in another window" in second_tab.press("word", text="lid").text
    assert second_tab.screen["fillers"] == tab.screen["fillers"]

    (stored,) = rows(schema.raters)
    assert (stored.consented, stored.consent_text) == (True, "I agree to rate, unpaid.")
    assert (stored.prolific_study, stored.prolific_session) == ("s1", None)
    assert [row.text for row in rows(schema.own_words)] == ["big plate"]
    answers = {row.question: row.answer for row in rows(schema.answers)}
    assert answers == {"language": "Welsh", "age": ""}


def test_the_studys_question_and_scale_are_the_cards():
    study(1, question="Is {filler} natural?", scale=RatingScale(0, 2, ("Odd", "Natural")))
    tab = Tab.of("Anna")
    assert tab.screen["scale"] == [(0, "Odd"), (1, ""), (2, "Natural")]
    assert all(one["question"] == f"Is {one['text']} natural?" for one in tab.screen["fillers"])
    assert "not a rating" in tab.press("rate", value=3).text
    assert tab.press("rate", value=0).text.startswith("✓ Saved: 0 for “")
    tab.press("back")
    assert tab.screen["given"] == 0


def test_a_preview_shows_a_draft_from_start_to_end_and_stores_nothing():
    lab_study()
    manage.change(pilot(), status=StudyStatus.DRAFT, latin_square=True)
    before, tab, kinds = row_counts(), Tab(preview=raters.preview_token(pilot())), []
    for action in ("agree", "answer", "practised", "word", "rate", "back", "flag", "rate", "skip"):
        tab.press(action)
        kinds.append(tab.screen["kind"])
    assert " ".join(kinds) == "questions practice word rate word rate rate word ending"
    assert tab.screen["code"] == "C0DE"
    assert row_counts() == before
    assert Tab(preview="99").screen["headline"] == "This link does not work"


def test_erasing_leaves_nothing_of_a_participant_and_frees_their_items():
    lab_study()
    manage.change(pilot(), raters_per_item=1)
    token, before = raters.open_link(pilot()), row_counts()

    def begin(participant):
        tab = Tab(open=token, participant=participant)
        for action in ("agree", "answer", "practised", "word"):
            tab.press(
                action,
                answers={"language": "Welsh", "age": "old"},
                comment="",
                text=pilot().consent,
            )
        return tab

    tab = begin("p1")
    first_item = tab.screen["item"]
    tab.press("rate", value=1, comment="odd")
    tab.rate(2), tab.press("back"), tab.rate(1, 5)
    raters.erase(pilot(), "p1")
    assert tab.press("word", text="lid").kind == "problem"
    assert "no record of “p1”" in tab.screen["advice"]
    assert Tab(open=token, participant="P1").screen["headline"] == "You cannot rate in this study"
    assert row_counts() | {"erasures": 0} == before
    raters.invite(pilot(), "A slip"), raters.erase(pilot(), "A slip")
    assert pilot().withdrawals == 1
    assert begin("p2").screen["item"] == first_item


def test_skipping_keeps_the_total_and_does_not_earn_the_code():
    study(5, completion_code="C0DE")
    stored_items.add(pilot().id, items(1, start=9, gold=[5, 3, 1]), checks=True)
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


def test_a_skipped_item_that_another_finished_does_not_withhold_the_code():
    study(2, raters_per_item=1, completion_code="C0DE")
    tab = Tab.of("Anna")
    tab.rate(3), tab.press("skip")
    assert "Finish 1 more" in tab.screen["advice"]
    Tab.of("Ben").rate(3)
    tab.press("unskip")
    assert "Other raters have taken" in tab.screen["advice"]
    assert (tab.screen["count"], tab.screen["code"]) == ("1 of 2 items done, 1 skipped", "C0DE")


def test_closing_the_link_ends_the_work_and_keeps_the_codes_that_were_earned():
    study(2, completion_code="C0DE")
    token = raters.open_link(pilot())
    done, midway, looked = (Tab(open=token, participant=name) for name in "abc")
    done.rate(6), midway.rate(4)
    raters.close_link(pilot()), raters.open_link(pilot())
    assert midway.press("rate", value=3).kind == "problem"
    done.press("open"), looked.press("open")
    assert [one.screen.get("code") for one in (done, midway, looked)] == ["C0DE", "C0DE", None]
    assert {one.screen["headline"] for one in (done, midway, looked)} == {"This link has closed"}


def test_each_ending_says_what_happened():
    def ending(tab):
        return tab.screen["headline"], tab.screen.get("code")

    study(2, raters_per_item=1, status=StudyStatus.DRAFT, completion_code="C0DE")
    token = raters.open_link(pilot())
    assert ending(Tab(open=token, participant="early")) == ("This study is not open yet", None)
    assert raters.list_raters(pilot()) == []
    manage.change(pilot(), status=StudyStatus.OPEN)
    anna, worker = Tab.of("Anna"), Tab(open=token, participant="worker")
    worker.rate(1), anna.rate(3)
    assert ending(anna) == ("You have finished. Thank you!", "C0DE")
    late = Tab(open=token, participant="late")
    assert ending(late) == ("There is nothing for you to rate", None)
    assert "return the task" in late.screen["advice"]
    assert "count" not in late.screen

    manage.change(pilot(), status=StudyStatus.CLOSED)
    assert worker.press("rate", value=3).text == "Not saved. The study is not open."
    assert ending(worker) == ("This study has closed", None)
    assert ending(Tab.of("Anna")) == ("This study has closed", "C0DE")
    raters.exclude(pilot(), "Anna", "careless")
    assert ending(Tab.of("Anna")) == ("Your part in this study has ended", None)
    raters.close_link(pilot())
    assert Tab(open=token, participant="new").screen["headline"] == "This link does not work"
    worker.press("open")
    assert "return the task" in worker.screen["advice"]
    raters.revoke(pilot(), "worker")
    worker.press("open")
    assert "send the researcher a message" in worker.screen["advice"]


def test_inviting_a_name_from_the_open_link_makes_another_rater():
    study(2)
    token = raters.open_link(pilot())
    stranger = Tab(open=token, participant="Zoe")
    stranger.rate(1, 1)
    assert "kept apart" in raters.invite_notes(pilot(), ["zoe", "Anna"])[0]
    Tab.of("Zoe").rate(3, 5)
    stranger.rate(2, 1)
    given = data.load(pilot()).ratings.groupby("rater")["rating"].agg(list).to_dict()
    assert given == {"Zoe": [5, 5, 5], "Zoe (open link)": [1, 1, 1]}


def test_the_open_link_limits_who_enrols_how_many_and_how_fast(monkeypatch):
    study(1, max_participants=2)
    token = raters.open_link(pilot())
    assert "control characters" in Tab(open=token, participant="a\x1b[2J").screen["advice"]
    Tab(open=token, participant="first")
    with monkeypatch.context() as patch, pytest.raises(admission.BusyError):
        patch.setattr(admission, "ENROLMENTS_A_MINUTE", 1)
        Tab(open=token, participant="second")
    Tab(open=token, participant="second")
    assert "all the participants" in Tab(open=token, participant="third").screen["advice"]
    assert Tab(open=token, participant="first").screen["kind"] == "rate"


def test_a_typed_id_that_is_in_use_opens_nobody_elses_work():
    study(2)
    token = raters.open_link(pilot())

    def visit(name, browser, action="identify"):
        return Tab(action, open=token, participant=name, typed=True, key=browser * 32)

    assert Tab(open=token).screen["kind"] == "identify"
    visit("Anna", "a").rate(1), Tab(open=token, participant="5f3a").rate(1)
    for other in (
        visit("anna ", "b"),
        visit("Anna", "a"),
        visit("Anna", "b", "open"),
        visit("5F3A", "b"),
    ):
        assert other.screen["kind"] == "identify"
        assert "already in use" in other.status.text
    assert Tab(open=token, participant="Anna").screen["kind"] == "ending"
    assert visit("Anna", "a", "open").turn.place == 2
    assert len(raters.list_raters(pilot())) == 2


def test_of_a_visitor_who_does_not_consent_only_the_refusal_is_counted():
    study(1, consent="I agree to rate.")
    token = raters.open_link(pilot())
    before, tab = row_counts(), Tab(open=token, participant="p1", prolific_session="x1")
    tab.press("decline")
    tab.press("open", declined=True)
    assert tab.screen["headline"] == "You chose not to take part"
    tab.press("reconsider"), tab.press("decline", declined=True)
    assert (row_counts(), pilot().refusals) == (before, 1)
    tab.press("reconsider"), tab.press("agree", declined=True)
    assert (rows(schema.raters)[0].prolific_session, pilot().refusals) == ("x1", 0)


def test_declining_a_consent_text_that_was_added_midway_frees_the_raters_items():
    study(2, raters_per_item=1)
    anna = Tab.of("Anna")
    anna.rate(4)
    manage.change(pilot(), consent="I agree to rate.")
    assert "consent first" in anna.press("rate", value=3).text
    anna.press("decline")
    assert data.load(pilot()).ratings["excluded"].all()
    ben = Tab.of("Ben")
    ben.press("agree")
    assert ben.screen["total"] == 2
    manage.change(pilot(), consent="")
    assert Tab.of("Anna").screen["headline"] == "You chose not to take part"


def test_a_rating_keeps_the_rules_of_its_screen_and_is_refused_on_another_scale():
    study(1)
    tab = Tab.of("Anna")
    manage.change(pilot(), scale=RatingScale(1, 7))
    assert "scale has just changed" in tab.press("rate", value=5).text
    shown = tab.screen["rules"]
    manage.change(pilot(), question="Is {filler} natural?")
    tab.rate(1)
    assert tab.screen["fillers"][0]["question"].endswith("natural?")
    tab.rate(1)
    versions = [row.rules_version for row in sorted(rows(schema.ratings))]
    assert versions == [shown, shown + 1]


def test_a_rater_sees_an_items_answers_and_goes_to_any_of_them():
    study(2, own_word=True)
    tab = Tab.of("Anna")
    tab.press("flag", comment="no idea")
    tab.press("word", text="4bowl")
    for value in (1, 2, 3):
        tab.rate(1, value)
    tab.press("word", text="plate"), tab.rate(3)
    for _ in range(5):
        tab.press("back")
        assert tab.screen["count"].startswith("Looking back at item")
    assert (tab.screen["count"], tab.screen["done"]) == ("Looking back at item 1 of 2", 0)
    word, first, *_ = answers = tab.screen["answers"]
    assert [one.get("value") for one in answers] == [None, 1, 2, 3]
    tab.press("show", next=word["id"])
    assert "since been shown" in tab.press("word", text="cloth").text
    assert tab.screen["word"] == "4bowl"
    tab.press("word", text="bowl")
    tab.press("back"), tab.press("show", item=1, next=first["id"])
    assert (tab.turn.filler, tab.turn.given) == (first["text"], 1)
    assert sorted(row.text for row in rows(schema.own_words)) == ["bowl", "plate"]
    assert [(row.item_id, row.filler_id) for row in rows(schema.flags)] == [(1, None)]


def test_presses_that_wait_together_share_a_commit_and_a_faulty_one_fails_alone(monkeypatch):
    study(9)
    token, commits = raters.open_link(pilot()), []
    tabs = [Tab(open=token, participant=str(number)) for number in range(9)]
    event.listen(store.engine(), "commit", commits.append)

    def all_press(value):
        with store.study_transaction(pilot().id):
            commits.clear()
            presses = [Press(**press_on(tab.screen, "rate", value=value(tab))) for tab in tabs]
            waiting = list(map(replies.reply_to, (tab.link for tab in tabs), presses))
            assert not any(one.done() for one in waiting)
        return [one.exception() or one.result().status.kind for one in waiting]

    assert all_press(lambda tab: 4) == ["saved"] * 9
    assert len(commits) <= 3  # the lead's, that of the first press, and that of all the others
    for tab in tabs:
        tab.press("open")
    checked = RatingScale.checked
    monkeypatch.setattr(RatingScale, "checked", lambda scale, value: checked(scale, 4 // value))
    *others, last = all_press(lambda tab: 0 if tab is tabs[-1] else 1)
    assert (others, type(last)) == (["saved"] * 8, ZeroDivisionError)
    assert len(rows(schema.ratings)) == 17
