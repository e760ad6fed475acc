"""Small studies, and raters who work through them."""

import pandas as pd

from clozeplaus.errors import InputError
from clozeplaus.items import Verdict, make_item
from clozeplaus.results import FillerResult, ModelScore, Result
from clozeplaus.store import snapshots, studies
from clozeplaus.studies import data, manage, raters
from tests.store.tabs import STUDY, Tab

FILLERS = ("lid", "cloth", "moon")


def items(count, *, start=0, fillers=FILLERS, **fields):
    numbers = range(start, start + count)
    return [make_item(f"Cover pot {n} with a ___.", fillers, id=str(n), **fields) for n in numbers]


def study(count, **rules):
    made = manage.create(STUDY, **rules)
    manage.add_items(made, items(count))
    return made


def stored_ratings():
    """With those of retired items and earlier wordings, which a study's data leaves out."""
    with snapshots.opened(pilot().id) as snapshot:
        fillers = pd.DataFrame(
            {"filler_id": own, "item_id": one.id, "item": one.item.id, "filler": text}
            for one in snapshot.items()
            for own, text in zip(one.filler_ids, one.item.fillers, strict=True)
        )
        given = snapshot.rating_frame().join(snapshot.rater_frame()["rater"], on="rater_id")
    return given.merge(fillers).sort_values(["item_id", "filler_id", "rater_id"])


def pilot():
    """The study that `study` made, as it is now."""
    return manage.find(STUDY)


def rater(name, study=STUDY):
    raters.invite(manage.find(study), name)
    return raters.find(manage.find(study), name)


def tab(who):
    """A new tab on the rater's link."""
    if who.token:
        return Tab(invite=who.token)
    return Tab(open=studies.with_id(who.study_id).open_token, participant=who.name)


def at_work(who):
    """A new tab, taken past any questions and practice."""
    opened = tab(who)
    if questions := opened.screen.get("questions"):
        opened.press("answer", answers={question["name"]: "" for question in questions})
    while opened.screen["kind"] == "practice":
        opened.press("practised")
    return opened


def current(who):
    """The `Turn` that the rater's link opens on, if it opens on an item."""
    return at_work(who).turn


def press(who, action, **more):
    """One press in a new tab, which is returned. A refusal is raised."""
    opened = tab(who) if action in ("agree", "decline", "answer", "practised") else at_work(who)
    status = opened.press(action, **more)
    if status.kind == "problem":
        raise InputError(status.text)
    return opened


def rate_again(who, turn, value):
    """Go back to a rated filler and give it another rating."""
    opened = at_work(who)
    while opened.turn is None or opened.turn.filler_id != turn.filler_id:
        before = opened.screen
        opened.press("back")
        assert opened.screen != before, "Back does not lead to that filler"
    opened.rate(1, value)


def rate(who, count=10**6, value=lambda turn: 3, seconds=None, word="word"):
    """Rate up to `count` fillers, typing `word` wherever one is asked for; return their turns."""
    opened, turns = at_work(who), []
    while len(turns) < count and (turn := opened.turn):
        if turn.needs_word:
            assert opened.press("word", text=word).kind == "saved"
        else:
            opened.rate(1, int(value(turn)), seconds)
            turns.append(turn)
    return turns


def raters_per_item():
    """Going by the ratings that count."""
    ratings = data.load(pilot()).ratings
    return ratings[~ratings["excluded"]].groupby("item_id")["rater"].nunique().tolist()


def result(item, score=4.5, version="v1"):
    one = ModelScore(0.25, score, Verdict.of(score))
    fillers = [
        FillerResult(text, score, one.verdict, {}, {"ensemble": one}) for text in item.fillers
    ]
    return Result(tuple(fillers), (), {}, {"ensemble": version}, {}, ())
