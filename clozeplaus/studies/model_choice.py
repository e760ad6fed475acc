"""Which models a study has, and how their stored scores stand against today's versions.

Stored scores never change by themselves: scoring adds only those that are missing, and scores from
another version stay, marked as out of date, until the lead has the study scored again.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from clozeplaus import scoring
from clozeplaus.errors import InputError
from clozeplaus.results import ENSEMBLE, RatingTask, Result
from clozeplaus.store import scores
from clozeplaus.store.db.database import study_transaction
from clozeplaus.store.records import Study
from clozeplaus.store.scores import Role
from clozeplaus.studies.data import StudyData

MAX_MODELS = 40

# The number of fillers to score, and by model and version how many of them have a score.
Counts = tuple[int, dict[str, dict[str, int]]]


@dataclass(frozen=True)
class ModelStatus:
    """`versions` counts the scored fillers by version.

    `current` is the version that would score now. It is empty for a model that cannot be run here.
    """

    name: str
    uploaded: bool
    versions: dict[str, int]
    current: str

    @property
    def scored(self) -> int:
        return sum(self.versions.values())

    @property
    def out_of_date(self) -> int:
        """How many fillers have a score from another version."""
        return sum(
            count
            for version, count in self.versions.items()
            if self.current and version != self.current and not version.endswith(scores.PROVISIONAL)
        )

    @property
    def state(self) -> str:
        if self.uploaded:
            return "uploaded"
        if len(self.versions) > 1:
            return "mixed versions"
        return "out of date" if self.out_of_date else "current" if self.scored else "not scored yet"


@dataclass(frozen=True)
class Status:
    """`members` are the models to run: the chosen ones, with the ensemble spelled out.

    `blended` are those of them that the study's ensemble is made of, if it has one. `unknown` are
    the chosen ones that this installation does not have.
    """

    study: Study
    fillers: int
    models: dict[str, ModelStatus]
    members: list[str]
    blended: list[str]
    chosen: list[str]
    unknown: list[str]

    @property
    def out_of_date(self) -> list[str]:
        return [name for name, one in self.models.items() if one.out_of_date]

    def notes(self) -> list[str]:
        """What a reader of the study's results must know about their versions."""
        found = []
        if self.out_of_date:
            found.append(
                f"The stored scores of {', '.join(self.out_of_date)} are out of date: the models, "
                "or the way they read text, have changed since. They stay as they are until the "
                "study is scored again."
            )
        if mixed := [name for name, one in self.models.items() if len(one.versions) > 1]:
            found.append(f"The scores of {', '.join(mixed)} come from more than one version.")
        return found


def chosen(study: Study) -> list[str]:
    """As the lead named them. "ensemble" stands for the line-up, which is the default."""
    return scores.chosen(scores.roles(study.id))


def check(models: Sequence[str]) -> None:
    """Raise an InputError unless a study could choose these."""
    if len(scoring.members(models)) > MAX_MODELS:
        raise InputError(f"These are too many models. Choose at most {MAX_MODELS}.")


def check_not_uploaded(study: Study, models: Sequence[str]) -> None:
    roles = scores.roles(study.id)
    for name in models:
        if roles.get(name) is Role.UPLOADED:
            raise InputError(
                f"“{name}” is an uploaded model of this study, and stays without being chosen. "
                "Leave it out."
            )


def choose(study: Study, models: Sequence[str]) -> list[str]:
    """Make these the study's models, beside its uploaded ones. Returns notes for the lead."""
    models = list(dict.fromkeys(models)) or [ENSEMBLE]
    before = status(study)
    check_not_uploaded(before.study, models)
    check(models)
    members, blended, old = _members(models), _blended(models), before.chosen
    wanted = _with_ensemble(members, blended)
    in_use = [*old, *_with_ensemble(before.members, before.blended)] if old != models else []
    hidden = [name for name in dict.fromkeys(in_use) if name not in wanted]
    regrouped = blended and set(blended) != set(before.blended)
    version = scoring.versions(members).get(ENSEMBLE, "")
    said = []
    with study_transaction(before.study.id) as (connection, found):
        scores.unlist(connection, found.id, [*old, *wanted])
        scores.set_role(connection, found.id, hidden, Role.HIDDEN)
        scores.set_role(connection, found.id, models, Role.CHOSEN)
        # An ensemble that was hidden comes back with its scores, if they are of today's version.
        if regrouped and scores.delete(connection, found.id, ENSEMBLE, keep_version=version):
            said.append("The ensemble has other members now, so it will be scored anew.")
    if kept := [name for name in hidden if name in before.models and before.models[name].scored]:
        said.append(
            f"Taken off the study: {', '.join(kept)}. The stored scores come back if you choose "
            "the model again."
        )
    said += [
        f"{name} sends the text of this study’s items to another service."
        for name in members
        if scoring.sends_text(name)
    ]
    return said


def status(study: Study, count: Callable[[int], Counts] = scores.counts) -> Status:
    """`count` is the slow part: it reads every score."""
    return _status(study, scores.roles(study.id), count(study.id))


def notes_of(data: StudyData) -> list[str]:
    """`Status.notes` for one moment of a study."""
    stored: dict[str, dict[str, int]] = {}
    for model, own in data.scores.groupby("model", observed=True)["version"]:
        stored[str(model)] = Counter(own)
    return _status(data.study, data.model_roles, (len(data.fillers), stored)).notes()


def _status(found: Study, roles: dict[str, Role], counts: Counts) -> Status:
    fillers, stored = counts
    uploaded = [name for name, role in roles.items() if role is Role.UPLOADED]
    named = scores.chosen(roles)
    known = list(filter(is_model, named))
    members = [name for name in _members(known) if name not in uploaded]
    blended = [name for name in _blended(known) if name not in uploaded]
    # Ratings given on the Score page, and imports, bring scores of models that were not chosen.
    others = [name for name in stored if name not in (ENSEMBLE, *members, *uploaded)]
    current: dict[str, str] = {}
    for names in ([name for name in others if is_model(name)], members):
        current.pop(ENSEMBLE, None)
        current |= scoring.versions(names, task=task(found)) if names else {}
    models = {
        name: ModelStatus(name, name in uploaded, stored.get(name, {}), current.get(name, ""))
        for name in dict.fromkeys([*_with_ensemble(members, blended), *stored, *uploaded])
    }
    unknown = [name for name in named if name not in known]
    return Status(found, fillers, models, members, blended, named, unknown)


def for_study(study: Study, result: Result) -> Result:
    """A result from the Score page, without the scores that the study would not make itself.

    Those are an ensemble of other models than the study's, and the scores of a model that learnt
    from a study, which a study takes out of fold.
    """
    asked = [name for name in (*result.versions, *result.failures) if name != ENSEMBLE]
    own = _blended(list(filter(is_model, chosen(study))))
    same = own and set(own) == set(scoring.blended(list(filter(is_model, asked)) or own))
    kept = [
        one for one in result.versions if (same if one == ENSEMBLE else not scoring.is_learnt(one))
    ]
    return only(result, kept)


def only(result: Result, models: Sequence[str]) -> Result:
    fillers = tuple(
        replace(one, models={name: one.models[name] for name in one.models if name in models})
        for one in result.fillers
    )
    return replace(result, fillers=fillers)


def task(study: Study) -> RatingTask:
    """What a chat model is asked: the same as the raters."""
    scale = study.scale
    labels = zip(scale.points, scale.point_labels, strict=True)
    named = tuple((point, label) for point, label in labels if label)
    return RatingTask(study.guidelines, study.question, scale.low, scale.high, named)


def is_model(name: str) -> bool:
    try:
        scoring.members([name])
    except InputError:
        return False
    return True


def _members(models: Sequence[str]) -> list[str]:
    """Learnt models come last, so that they never make the ensemble."""
    return sorted(scoring.members(models), key=scoring.is_learnt) if models else []


def _blended(models: Sequence[str]) -> list[str]:
    """Empty where there is nothing to blend: an ensemble of one is no second model."""
    found = scoring.blended(_members(models)) if models else []
    return found if len(found) > 1 or ENSEMBLE in models else []


def _with_ensemble(members: Sequence[str], blended: Sequence[str]) -> list[str]:
    return [ENSEMBLE, *members] if blended else list(members)
