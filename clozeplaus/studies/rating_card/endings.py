"""The last screen: what happened, and what to do now."""

import math

from clozeplaus.errors import InputError
from clozeplaus.store.rater_records import Standing
from clozeplaus.store.records import Study, StudyStatus
from clozeplaus.studies.admission import DeadLinkError, NotOpenError
from clozeplaus.studies.rating_card.messages import Screen
from clozeplaus.studies.rating_card.screens import counted

_RETURN = "If you came from Prolific or a similar site, return the task there."
_TELL = (
    "If you came from Prolific or a similar site and have done some of the work, send the "
    "researcher a message with your ID before you return the task."
)


def items_needed(study: Study, standing: Standing) -> int:
    """How many finished items earn the completion code."""
    return max(math.ceil((standing.done + standing.skipped) * study.required_percent / 100), 1)


def after_work(study: Study, standing: Standing, *, earned: bool) -> Screen:
    """For a rater who has no item left, or whose study is not open."""
    if study.status is not StudyStatus.OPEN:
        screen = not_open(study, standing.done, earned=earned)
    elif standing.skipped:
        screen = _with_skips(study, standing, earned)
    elif standing.done:
        screen = _ending("You have finished. Thank you!", "Your ratings are saved.")
    else:
        screen = _nothing_to_rate(standing)
    return screen | completion(study) if earned else screen


def completion(study: Study) -> Screen:
    return {"code": study.completion_code, "url": study.completion_url}


def not_open(study: Study, done: int = 0, *, earned: bool = False) -> Screen:
    saved = f"You finished {counted(done)}, and your ratings are saved." if done else ""
    if study.status is StudyStatus.DRAFT:
        advice = "Keep this link and come back when its lead has opened it."
        return _ending("This study is not open yet", saved, advice, actions=("retry",))
    advice = "Thank you!" if earned else _TELL if done else _RETURN
    return _ending("This study has closed", "It takes no more ratings.", saved, advice)


def declined() -> Screen:
    return _ending(
        "You chose not to take part",
        "Your choice is recorded, and you can close this page.",
        _RETURN,
        actions=("reconsider",),
    )


def excluded() -> Screen:
    return _ending(
        "Your part in this study has ended",
        "The study’s lead has stopped it, and your ratings will not be used. Write to them if you "
        "have questions, also about payment.",
    )


def not_admitted(error: InputError) -> Screen:
    if isinstance(error, NotOpenError):
        return not_open(error.study)
    if isinstance(error, DeadLinkError):
        return _ending(
            "This link does not work",
            "The study’s lead may have closed it, or part of it may be missing. Ask them for a new "
            "one. Ratings that were shown as saved did reach the study.",
            _TELL,
        )
    return _ending("You cannot rate in this study", str(error), _TELL)


def _with_skips(study: Study, standing: Standing, earned: bool) -> Screen:
    facts = f"You finished {counted(standing.done)} and skipped {standing.skipped:,}."
    if earned:
        advice = "Your ratings are saved. You can stop here, or return to the skipped items."
        return _ending("That was the last item. Thank you!", facts, advice, actions=("unskip",))
    more = items_needed(study, standing) - standing.done
    rewarded = study.completion_code or study.completion_url
    return _ending(
        "Skipped items remain",
        facts,
        f"Finish {more:,} more to get the completion code." if rewarded else "",
        "Return to the skipped items, or tell the study’s lead if you cannot rate them.",
        actions=("unskip",),
    )


def _nothing_to_rate(standing: Standing) -> Screen:
    if standing.waiting:
        why = "Other raters are on the last items. Any that they leave will come free later."
    else:
        why = "No item in this study needs another rater."
    return _ending("There is nothing for you to rate", why, _RETURN, actions=("retry",))


def _ending(headline: str, *sentences: str, actions: tuple[str, ...] = ()) -> Screen:
    advice = " ".join(filter(None, sentences))
    return {"kind": "ending", "headline": headline, "advice": advice, "actions": list(actions)}
