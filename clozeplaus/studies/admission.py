# FORWARD: use tests.store.making.rater and tests.store.tabs.Tab
from typing import Any

from clozeplaus.errors import InputError
from clozeplaus.store import raters, visits


def by_invite(connection: Any, token: str) -> Any:
    if visit := visits.by_invite(connection, token):
        return visit.study, visit.rater
    raise InputError("This link does not work.")


def open_study(connection: Any, token: str) -> Any:
    if (study := visits.study_of_open_link(connection, token)) and study.open_token == token:
        return study
    raise InputError("This link does not work.")


def by_open_link(connection: Any, token: str, name: str, *, enrol: bool) -> Any:
    study = open_study(connection, token)
    return study, raters.enrol(connection, study.id, name.strip(), by_open_link=True)
