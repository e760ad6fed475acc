# FORWARD: use tests.store.making.press(who, "answer", answers=...)
from typing import Any

from clozeplaus.store.db.database import now
from clozeplaus.store.schema.rater_tables import answers


def add_answers(connection: Any, rater_id: int, given: dict[str, str]) -> None:
    for question, answer in given.items():
        row = {"rater_id": rater_id, "question": question, "answer": answer, "answered_at": now()}
        connection.execute(answers.insert(), row)
