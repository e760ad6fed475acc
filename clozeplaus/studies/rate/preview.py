"""The study as a rater would meet it, for its lead. Nothing is stored or reserved.

The screens are numbered, and a press says which one it was made on.
"""

from clozeplaus.errors import InputError
from clozeplaus.store import studies, visits
from clozeplaus.store.assignment.queue import Standing
from clozeplaus.store.records import Study
from clozeplaus.store.visit_records import WORD, AssignedItem
from clozeplaus.studies.rate import screens
from clozeplaus.studies.rate.messages import Press, Reply, Screen, Status

ITEMS = 10


def reply_to(token: str, press: Press) -> Reply:
    """`token` is the study's id. The caller checks that the lead is asking."""
    try:
        study = studies.with_id(int(token) if token.isdecimal() and len(token) < 10 else 0)
    except InputError:
        return Reply(Status(), screens.dead_link())
    every = _screens(study)
    step = min(max(_next_step(every, press), 0), len(every) - 1)
    screen = screens.declined() if press.action == "decline" else every[step] | {"step": step}
    stored_otherwise = press.action in ("agree", "decline", "answer", "word", "rate", "flag")
    status = Status("saved", "Preview: nothing was stored") if stored_otherwise else Status()
    return Reply(status, screen | {"study": study.name, "preview": True})


def _next_step(every: list[Screen], press: Press) -> int:
    match press.action:
        case "open" | "reconsider":
            return 0
        case "back":
            return press.step - 1
        case "flag":
            return press.step
        case "skip":
            later = range(press.step, len(every))
            return next((step for step in later if every[step].get("item") != press.item), 0)
    return press.step + 1


def _screens(study: Study) -> list[Screen]:
    every = [screens.consent(study)] if study.consent else []
    if study.participant_questions:
        every.append(screens.questions(study.participant_questions))
    tries = studies.practice(study.id)
    every += [screens.practice(study, tries, step) for step in range(len(tries))]
    items = visits.first_items(study, min(study.cap or ITEMS, ITEMS))
    for done, item in enumerate(items):
        if study.latin_square and item.fillers:
            item.fillers = dict([list(item.fillers.items())[done % len(item.fillers)]])
        progress = screens.progress(Standing(done, left=len(items) - done))
        every += [screen | progress for screen in _steps(study, item, bool(every))]
    ending = screens.at_the_end(study, Standing(len(items)), has_code=bool(items))
    return [*every, ending | {"actions": ["back"] if every else []}]


def _steps(study: Study, item: AssignedItem, has_earlier: bool) -> list[Screen]:
    steps: list[Screen] = []
    while (step := item.next_step(study)) is not None:
        steps.append(screens.of_item(study, item, step, has_earlier) | {"answers": []})
        if step == WORD:
            item.word = ""
        else:
            item.given[step] = study.scale.low
    return steps
