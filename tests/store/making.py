"""Small studies, and raters who work through them."""

from clozeplaus.items import Verdict, make_item
from clozeplaus.results import FillerResult, ModelScore, Result
from clozeplaus.studies import data, manage, raters, rating_session

STUDY = "Pilot"
FILLERS = ("lid", "cloth", "moon")


def items(count, *, start=0, fillers=FILLERS, **fields):
    numbers = range(start, start + count)
    return [make_item(f"Cover pot {n} with a ___.", fillers, id=str(n), **fields) for n in numbers]


def study(count, **rules):
    manage.create(STUDY, **rules)
    manage.add_items(STUDY, items(count))


def rater(name):
    return raters.invited(raters.invite(STUDY, name))[1]


def rate(who, count=10**6, value=lambda turn: 3, seconds=None):
    """Rate up to `count` fillers, and return their turns."""
    turns = []
    while len(turns) < count and (turn := rating_session.current(who)):
        rating_session.rate(who, turn.filler_id, value(turn), seconds)
        turns.append(turn)
    return turns


def raters_per_item():
    """Going by the ratings that count."""
    ratings = data.load(STUDY).ratings
    return ratings[~ratings["excluded"]].groupby("item_id")["rater"].nunique().tolist()


def result(item, score=4.5, version="v1"):
    one = ModelScore(0.25, score, Verdict.of(score))
    fillers = [
        FillerResult(text, score, one.verdict, {}, {"ensemble": one}) for text in item.fillers
    ]
    return Result(tuple(fillers), (), {}, {"ensemble": version}, {}, ())
