"""A new study from another's archive."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from clozeplaus import scoring, study_rules
from clozeplaus.errors import InputError
from clozeplaus.formats.tables import name_of
from clozeplaus.names import checked_name
from clozeplaus.progress import Progress, silent
from clozeplaus.store import archives, studies
from clozeplaus.studies import model_choice


@dataclass(frozen=True)
class Restored:
    """`archived_as` is the name that the study had."""

    archived_as: str
    items: int
    raters: int
    ratings: int
    notes: list[str]

    def __str__(self) -> str:
        return f"Items: {self.items:,}. Raters: {self.raters:,}. Ratings: {self.ratings:,}."


def restore(
    study: str | None,
    source: Path | bytes,
    name: str = "",
    *,
    dry_run: bool = False,
    progress: Progress = silent,
) -> Restored:
    """Create `study`, all or none. With None, only look at the file. `name` is an upload's."""
    study = None if study is None else checked_name(study, "study")
    if study and studies.named(study):
        raise InputError(archives.NAME_TAKEN.format(study))
    try:
        with _opened(source) as file, archives.opened(file) as archive:
            study_rules.changed(archive.study)
            # Opening the study would send its text away, which only this user can allow.
            remote = list(filter(scoring.sends_text, filter(model_choice.is_model, archive.models)))
            erased = (
                archives.restore(archive, study, remote, progress) if study and not dry_run else 0
            )
    except InputError as error:
        raise InputError(f"Cannot restore {name_of(source, name)}. {error}") from error
    notes = ["The restored study has new links. Those of the original do not lead to it."]
    if erased:
        notes.append(f"Participants who were erased since, and are not restored: {erased:,}.")
    if archive.study.simulated:
        notes.append("Its raters are simulated.")
    if remote:
        notes.append(
            f"The scores of {', '.join(remote)} are restored, but nothing is sent to such a model "
            "until you choose it again."
        )
    return Restored(archive.study.name, archive.items, archive.raters, archive.ratings, notes)


def _opened(source: Path | bytes) -> BinaryIO:
    try:
        return source.open("rb") if isinstance(source, Path) else io.BytesIO(source)
    except OSError as error:
        raise InputError(f"{error.strerror}: {error.filename}. Check the path.") from error
