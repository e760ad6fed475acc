"""The study as a rater would meet it, for its lead. Nothing is stored or reserved.

The screens are numbered, and a press says which one it was made on.
"""

from dataclasses import replace

from clozeplaus.errors import InputError
from clozeplaus.store import free_items, items, practice, studies
from clozeplaus.store.db.database import reading
from clozeplaus.store.rater_records import Standing, Turn
from clozeplaus.store.records import StoredItem, Study, StudyStatus
from clozeplaus.studies.admission import DeadLinkError
from clozeplaus.studies.rating_card import endings, screens
from clozeplaus.studies.rating_card.messages import Press, Reply, Screen, Status

ITEMS = 10


def reply_to(token: str, press: Press) -> Reply:
    """`token` is the study's id. The caller checks that the lead is asking."""
    try:
        study = studies.with_id(int(token) if token.isdecimal() and len(token) < 10 else 0)
    except InputError:
        return Reply(Status(), endings.not_admitted(DeadLinkError()))
    every = _screens(study)
    step = min(max(_next_step(every, press), 0), len(every) - 1)
    screen = endings.declined() if press.action == "decline" else every[step] | {"step": step}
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
    tries = practice.of_study(study.id)
    every += [screens.practice(study, tries, step) for step in range(len(tries))]
    with reading() as connection:
        first = items.where(
            connection, free_items.among_first(study.id, min(study.cap or ITEMS, ITEMS))
        )
    for done, stored in enumerate(first):
        progress = screens.progress(Standing(done, len(first) - done, skipped=0, waiting=0))
        for turn in _turns(study, stored):
            every.append(screens.turn(study, turn, can_go_back=bool(every)) | progress)
    standing = Standing(len(first), left=0, skipped=0, waiting=0)
    ending = endings.after_work(
        replace(study, status=StudyStatus.OPEN), standing, earned=bool(first)
    )
    return [*every, ending | screens.progress(standing) | {"actions": ["back"] if every else []}]


def _turns(study: Study, stored: StoredItem) -> list[Turn]:
    fillers = list(zip(stored.filler_ids, stored.item.fillers, strict=True))
    if study.latin_square:
        fillers = [fillers[stored.id % len(fillers)]]
    item = replace(stored.item, fillers=tuple(text for _, text in fillers))
    turns = [
        Turn(item, stored.id, stored.edition, *filler, place, None, tuple(fillers[place:]), False)
        for place, filler in enumerate(fillers, 1)
    ]
    return [replace(turns[0], needs_word=True), *turns] if study.own_word else turns
