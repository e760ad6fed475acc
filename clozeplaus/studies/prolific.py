"""Setting a study up for Prolific, and dropping the submissions that it does not pay for."""

from collections import defaultdict
from dataclasses import dataclass, field
from math import ceil
from pathlib import Path
from urllib.parse import urlencode

from clozeplaus.errors import InputError
from clozeplaus.formats.headings import Role, Schema, word_of
from clozeplaus.formats.options import DEFAULT_OPTIONS
from clozeplaus.formats.rows import shown
from clozeplaus.formats.tables import open_table
from clozeplaus.names import name_key
from clozeplaus.store import completion
from clozeplaus.store import raters as stored_raters
from clozeplaus.store.records import Category, Exclusion, Rater, Study
from clozeplaus.studies import manage, raters

DEFAULT_CAP = 20
# Prolific fills these in.
_PARAMETERS = "".join(
    f"&{name}={{{{%{name}%}}}}" for name in ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
)
_COMPLETE = "https://app.prolific.com/submissions/complete?"
# By the status in Prolific's export. Prolific sends a replacement for each of these.
_DROPPED = {
    "rejected": Category.REJECTED,
    "returned": Category.RETURNED,
    "timedout": Category.TIMED_OUT,
}
_STANDING = {"approved", "partiallyapproved", "awaitingreview", "active"}
_LAYOUT = "participant status"


def set_up(study: Study, cap: int, code: str) -> str:
    """Set the cap, the completion code and the redirect, and return the open link's token.

    Without a cap, the first few arrivals would take every item.
    """
    if not code.strip():
        raise InputError("Give the completion code that Prolific shows for your study.")
    redirect = _COMPLETE + urlencode({"cc": code.strip()})
    manage.change(study, cap=cap, completion_code=code, completion_url=redirect)
    return raters.open_link(study)


def is_set_up(study: Study) -> bool:
    return study.completion_url.startswith(_COMPLETE)


def link(address: str, token: str) -> str:
    """The study's address, as Prolific takes it."""
    return raters.link(address, raters.OPEN, token) + _PARAMETERS


def places(study: Study) -> int:
    """The fewest participants who can rate the whole study, each within the cap."""
    total, for_one_item = completion.turns_wanted(study)
    return max(ceil(total / study.cap) if study.cap else 0, for_one_item)


@dataclass
class Dropping:
    """What an export of Prolific's changes. As text it is a sentence for the user."""

    dropped: dict[Rater, Category] = field(default_factory=dict)
    counted_again: list[Rater] = field(default_factory=list)  # their rejection was overturned
    timed_out_but_finished: int = 0
    other_status: int = 0

    @property
    def changes(self) -> int:
        return len(self.dropped) + len(self.counted_again)

    def __str__(self) -> str:
        categories = list(self.dropped.values())
        counts = {f"Of those, {one}": categories.count(one) for one in _DROPPED.values()} | {
            "Approved since, and counted again": len(self.counted_again),
            "Timed out but earned the code, and left as they are": self.timed_out_but_finished,
            "With another status or none, and left as they are": self.other_status,
        }
        parts = [f"{what}: {count:,}." for what, count in counts.items() if count]
        return " ".join([f"Participants dropped: {len(self.dropped):,}.", *parts])


def drop_returned(
    study: Study, source: Path | bytes, name: str = "", *, dry_run: bool = False
) -> Dropping:
    """Exclude those whose submission came back, and free their items. `name` is an upload's."""
    statuses, plan = _statuses(source, name), Dropping()
    known = {name_key(one.name): one for one in raters.list_raters(study)}
    found = {}
    for participant, own in statuses.items():
        renamed = known.get(name_key(stored_raters.name_apart(participant)))
        if rater := renamed or known.get(participant):
            found[rater] = own
    if not found:
        raise InputError(
            f"None of the file’s participants is in the study “{study.name}”. Check that it is the "
            "export of the same study on Prolific."
        )
    finished = stored_raters.with_code(study.id)
    for rater, own in found.items():
        category = next((one for status, one in _DROPPED.items() if status in own), None)
        if own & _STANDING:  # of a second submission, or after a change of mind
            if "approved" in own and rater.exclusion_category in _DROPPED.values():
                plan.counted_again.append(rater)
        elif category is Category.TIMED_OUT and rater.id in finished:
            plan.timed_out_but_finished += 1
        elif category is None:
            plan.other_status += 1
        elif not rater.excluded:
            plan.dropped[rater] = category
    if not dry_run:
        exclusions = {one.id: Exclusion(category) for one, category in plan.dropped.items()}
        included = dict.fromkeys(one.id for one in plan.counted_again)
        stored_raters.set_exclusions(study.id, {**exclusions, **included})
    return plan


def _statuses(source: Path | bytes, name: str) -> dict[str, set[str]]:
    """By the `name_key` of each participant's id."""
    schema = Schema(
        roles={"participant": Role("participantid prolificpid"), "status": Role("status")},
        layouts=[_LAYOUT],
        assignable=(),
        advice="Give the file that Prolific calls the study’s demographic data.",
        options=DEFAULT_OPTIONS,
    )
    found = defaultdict(set)
    with open_table(source, name, schema) as table:
        table.choose(table.sample())
        table.require(_LAYOUT)
        for row in table.rows:
            found[name_key(shown(row.cell("participant")))].add(word_of(shown(row.cell("status"))))
    return found
