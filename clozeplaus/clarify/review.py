"""The places where a step leaves its reader to guess, each with rewrites."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from clozeplaus import scoring
from clozeplaus.clarify.suggestions import best_first, leading_model, proposed
from clozeplaus.errors import InputError
from clozeplaus.items import BLANK_SPELLINGS, MAX_TEXT_LENGTH, Verdict, check_text, typed_item
from clozeplaus.models import fitted
from clozeplaus.models.tuned.backbones import tuned_encoder
from clozeplaus.progress import Progress, silent
from clozeplaus.results import FillerResult
from clozeplaus.text.blanks import blank_out, fill_in

if TYPE_CHECKING:
    from clozeplaus.models.tuned.tagger import Mark

MOST_PLACES = 3
_MOST_REWRITES = 3
_SCORED_PROPOSALS = 6
# A filler whose merit is so many nats below the best one's is no rival reading.
_RIVAL_MARGIN = 2.0
_REASONS = {
    "implicit reference": "The step does not say what is meant here.",
    "fused head": "A word such as “this” or “some” stands without its noun.",
    "added compound": "The step does not say which kind is meant.",
}


@dataclass(frozen=True)
class Place:
    """`start` and `end` are offsets in the text as given, and equal for a gap.

    `probability` is the tagger's, that an editor would write something here. `blanked` is the text
    with a blank here, and `rewrites` has the text with each of the `fillers`, which are best first.
    """

    start: int
    end: int
    reason: str
    probability: float
    fillers: tuple[FillerResult, ...]
    two_readings: bool
    blanked: str
    rewrites: tuple[str, ...]


@dataclass(frozen=True)
class Review:
    """`places` are likeliest first. A clear step has none."""

    places: tuple[Place, ...]
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        """What `clozeplaus review --json` prints."""
        return asdict(self)


def review(
    text: str,
    *,
    title: str = "",
    section: str = "",
    previous: str = "",
    following: str = "",
    models: Sequence[str] | None = None,
    progress: Progress = silent,
) -> Review:
    """Find up to three places in `text`, a step with no blank, where a word is left unsaid."""
    context = {"title": title, "section": section, "previous": previous, "following": following}
    scoring.check_strings(text=text, **context)
    for name, value in {"text": text, **context}.items():
        check_text(name, value, MAX_TEXT_LENGTH)
    if not text.strip():
        raise InputError("The text is empty. Give a step to review.")
    if BLANK_SPELLINGS.search(text):
        raise InputError("The text has a blank. Write it out, or ask `suggest` for its fillers.")
    places, notes = [], []
    found = marks(text, title, models, progress)
    for done, mark in enumerate(found):
        progress("Looking for rewrites", done, len(found))
        blanked = blank_out(text, mark.offset, mark.offset)
        item = typed_item(blanked, ["it"], **context)
        result, merits = proposed(item, models, _SCORED_PROPOSALS, progress)
        notes += result.warnings()
        rivals = [
            filler
            for filler, merit in zip(result.fillers, merits, strict=True)
            if merit >= merits[0] - _RIVAL_MARGIN and filler.verdict is not Verdict.IMPLAUSIBLE
        ]
        if fillers := best_first(result, rivals[:_MOST_REWRITES]).fillers:
            places.append(_place(mark, blanked, fillers))
    return Review(tuple(places), tuple(dict.fromkeys(notes)))


def marks(
    text: str, title: str, models: Sequence[str] | None, progress: Progress = silent
) -> list["Mark"]:
    """The tagger's likeliest gaps, before any is dropped for want of a rewrite."""
    from clozeplaus.models.tuned.tagger import tag, tagger_name

    name = leading_model(models)
    own = fitted.own_folder() / tagger_name(name)
    path = own if own.exists() else fitted.SHIPPED / own.name
    return tag(path, tuned_encoder(name, progress), text, title)[:MOST_PLACES]


def _place(mark: "Mark", blanked: str, fillers: tuple[FillerResult, ...]) -> Place:
    return Place(
        start=mark.offset,
        end=mark.offset,
        reason=_REASONS[mark.kind],
        probability=mark.probability,
        fillers=fillers,
        two_readings=sum(filler.verdict is Verdict.PLAUSIBLE for filler in fillers) > 1,
        blanked=blanked,
        rewrites=tuple(fill_in(blanked, filler.text) for filler in fillers),
    )
