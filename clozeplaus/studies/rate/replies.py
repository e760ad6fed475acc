"""The reply to a press: load the rater's state, decide, write, and choose the next screen.

Presses that arrive while others are being written are committed together, so that they wait for
the disk once. None is answered before its commit.
"""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field

from clozeplaus.errors import InputError
from clozeplaus.store import visits
from clozeplaus.store.db import database
from clozeplaus.store.visit_records import Visit
from clozeplaus.studies.rate import admission, presses, screens
from clozeplaus.studies.rate.messages import Link, Press, Reply, Status

MOST_IN_A_GROUP = 40  # the first of a group waits for the last
_ONE_LINE = "every link"


@dataclass(frozen=True)
class _Waiting:
    link: Link
    press: Press
    study_id: int | None
    reply: Future[Reply] = field(default_factory=Future)


# Threads of their own, so that presses that wait for the database hold up no other request.
_threads = ThreadPoolExecutor(8, thread_name_prefix="press")
_lines: dict[str, list[_Waiting]] = {}  # each has a thread at work for as long as it is here
_joining = threading.Lock()


def reply_to(link: Link, press: Press, study_id: int | None = None) -> Future[Reply]:
    """With `study_id`, the links of other studies do not work.

    After a `StoreError` or a `BusyError`, send the same press again.
    """
    waiting = _Waiting(link, press, study_id)
    waiting.reply.set_running_or_notify_cancel()  # so that a client who leaves cannot cancel it
    with _joining:
        # Where each study has its own lock, a group keeps to one link, so none holds up another.
        shared = _ONE_LINE in _lines or database.has_one_writer()
        line = _ONE_LINE if shared else f"link {link.invite or link.open}"
        if line not in _lines:
            _threads.submit(_serve, line)
        _lines.setdefault(line, []).append(waiting)
    return waiting.reply


def _serve(line: str) -> None:
    while True:
        with _joining:
            group, _lines[line] = _lines[line][:MOST_IN_A_GROUP], _lines[line][MOST_IN_A_GROUP:]
            if not group:
                del _lines[line]
                return
        _commit(group)


def _commit(group: list[_Waiting]) -> None:
    try:
        with visits.transaction() as store:
            replies = [_reply(store, one) for one in group]
    except Exception as error:
        if len(group) == 1:
            group[0].reply.set_exception(error)
        else:  # one by one, so that a fault in one press does not fail the others
            for one in group:
                _commit([one])
        return
    for one, reply in zip(group, replies, strict=True):
        if isinstance(reply, Reply):
            one.reply.set_result(reply)
        else:
            one.reply.set_exception(reply)


def _reply(store: visits.Visits, waiting: _Waiting) -> Reply | admission.BusyError:
    link, press = waiting.link, waiting.press
    visit = _find(store, link)
    lost = Status("problem", "Not saved.") if press.action in ("rate", "word", "flag") else Status()
    if visit is None or waiting.study_id not in (None, visit.study.id):
        return Reply(lost, screens.dead_link())
    try:
        arrival = admission.admit(visit, link, press)
    except admission.BusyError as error:
        return error
    except admission.DeadLinkError:
        return Reply(lost, screens.dead_link())
    except InputError as error:
        can_type = link.typed or not link.participant
        screen = screens.not_admitted(error, visit.study, can_type=can_type)
        if screen["kind"] == "identify" and str(error):
            lost = Status("problem", str(error))
        return Reply(lost, screen | {"study": visit.study.name})

    store.load_work(visit, press.item, history=press.action == "back")
    changes, status = presses.decide(visit, press)
    changes.arrival = arrival
    place = store.write(visit, changes)

    if changes.moved_on:
        return Reply(status, None)
    names = {"study": visit.study.name, "rater": visit.rater.name if visit.rater else ""}
    return Reply(status, screens.after(press, visit, place) | names)


def _find(store: visits.Visits, link: Link) -> Visit | None:
    token = link.open if link.invite is None else link.invite
    if token is None or not admission.is_token(token):
        return None
    if link.invite is not None:
        return store.by_invite(token)
    name = ""
    with suppress(admission.IdError):  # `admit` says what is wrong with it
        name = admission.checked_id(link.participant)
    return store.by_open_link(token, name)
