"""Where a study stands, in words. They hold no users' text."""

from clozeplaus.phrases import counted
from clozeplaus.store.completion import Completion
from clozeplaus.store.records import Study
from clozeplaus.study_rules import StudyStatus

_STATUS = {StudyStatus.DRAFT: "Draft. ", StudyStatus.OPEN: "", StudyStatus.CLOSED: "Closed. "}


def headline(study: Study, far: Completion) -> str:
    """For the Studies page, so with the next step while there are no ratings."""
    step = _next_step(study, far) if far.items and not far.begun else ""
    return progress(study, far) + step


def progress(study: Study, far: Completion) -> str:
    return "Simulated raters. " * study.simulated + _STATUS[study.status] + _progress(study, far)


def so_far(far: Completion) -> str:
    excluded = f", without {counted(far.excluded, 'excluded rater')}" if far.excluded else ""
    return f"{counted(far.ratings, 'rating')} from {counted(far.raters, 'rater')}{excluded}"


def _progress(study: Study, far: Completion) -> str:
    items = counted(far.items, "item")
    if not far.items:
        return "All items are retired." if far.retired else "This study has no items yet."
    if far.complete == far.items:
        unit = "filler" if study.latin_square else "item"
        return f"Complete: every {unit} has its {counted(study.raters_per_item, 'rater')}."
    if far.ratings:
        done = f"{100 * far.filled // far.wanted}% of the rating is done"
        return f"{done}. Complete: {far.complete:,} of {items}."
    if far.begun and far.begun == far.begun_and_excluded:
        return f"{items}, and no rating counts: everybody who has rated is excluded."
    if far.begun:
        return f"{items}. Rating has begun, but no item in use has been finished yet."
    return f"{items} and no ratings yet."


def _next_step(study: Study, far: Completion) -> str:
    if study.status is StudyStatus.DRAFT:
        return " Set the status to Open when it is ready."
    if study.status is StudyStatus.CLOSED:
        return ""
    invited = far.enrolled > far.excluded or study.open_token
    return " Send your raters their links." if invited else " Invite raters under Links."
