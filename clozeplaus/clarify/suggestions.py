"""Fillers for a blank that has none."""

from collections.abc import Sequence
from dataclasses import replace

from clozeplaus import scoring
from clozeplaus.errors import InputError, ModelError
from clozeplaus.items import MAX_FILLERS, Item, typed_item
from clozeplaus.models import table
from clozeplaus.models.resources import COMPUTE_LOCK
from clozeplaus.models.table import TUNED, tuned_encoder
from clozeplaus.preparation import as_scored
from clozeplaus.progress import Progress, silent
from clozeplaus.results import FillerResult, Result

# How many more proposals are scored than are returned.
_SPARE = 8
# A point on the 1-5 scale is worth so many nats of a proposal's prior.
_NATS_A_POINT = 2.0
# In points: "the shirt" is kept unless "shirt" scores this much higher.
_PHRASE_LEAD = 0.3


def suggest(
    text: str,
    *,
    title: str = "",
    section: str = "",
    previous: str = "",
    following: str = "",
    models: Sequence[str] | None = None,
    count: int = 5,
    progress: Progress = silent,
) -> Result:
    """Propose up to `count` fillers for the one blank of `text` and score them, best first."""
    context = {"title": title, "section": section, "previous": previous, "following": following}
    scoring.check_strings(text=text, **context)
    if not isinstance(count, int) or not 1 <= count <= MAX_FILLERS:
        raise InputError(f"Ask for 1 to {MAX_FILLERS} fillers, not {count!r}.")
    result, _ = proposed(typed_item(text, ["it"], **context), models, count + _SPARE, progress)
    return best_first(result, result.fillers[:count])


def proposed(
    item: Item, models: Sequence[str] | None, count: int, progress: Progress
) -> tuple[Result, list[float]]:
    """Score the `count` likeliest proposals. Returns them by falling merit, and each one's merit.

    Merit joins the score with the prior: many words score well, but few are what the writer meant.
    """
    from clozeplaus.models.transformer.proposals import propose

    with COMPUTE_LOCK.request(background=False):
        encoder = tuned_encoder(leading_model(models), progress)
        chosen = propose(encoder, as_scored(item)[0])
        # At most two forms of a word, or "egg", "eggs", "the egg" and so on would fill the list.
        heads = [one.head for one in chosen]
        chosen = [one for at, one in enumerate(chosen) if heads[:at].count(one.head) < 2][:count]
        if not chosen:
            raise ModelError("The language model proposes no word for this blank. Type a filler.")
        item = replace(item, fillers=tuple(one.text for one in chosen))
        [result] = scoring.score_items([item], models, progress=progress)
    forms: dict[str, list[tuple[float, FillerResult]]] = {}
    for proposal, filler in zip(chosen, result.fillers, strict=True):
        forms.setdefault(proposal.head, []).append((proposal.prior, filler))
    ranked = sorted(map(_best_form, forms.values()), key=lambda pair: -pair[0])
    return replace(result, fillers=tuple(one for _, one in ranked)), [one for one, _ in ranked]


def _best_form(forms: Sequence[tuple[float, FillerResult]]) -> tuple[float, FillerResult]:
    """From one word's forms with their priors, the word's merit and the form that reads best."""
    priors, fillers = zip(*forms, strict=True)
    best = max(fillers, key=lambda one: (one.score or 0) + _PHRASE_LEAD * (" " in one.text))
    return max(priors) + _NATS_A_POINT * (best.score or 0), best


def best_first(result: Result, kept: Sequence[FillerResult]) -> Result:
    """`result` with only the `kept` fillers, ranked among themselves."""

    def reranked(filler: FillerResult) -> FillerResult:
        models = dict(filler.models)
        for name, own in filler.models.items():
            ranks = [rank for other in kept if (rank := other.models[name].rank)]
            if own.rank:
                models[name] = replace(own, rank=1 + sum(rank < own.rank for rank in ranks))
        return replace(filler, models=models)

    result = replace(result, fillers=tuple(map(reranked, kept)))
    return replace(result, fillers=tuple(result.ranked()))


def leading_model(models: Sequence[str] | None) -> str:
    """The built-in tuned model whose backbone proposes fillers and tags gaps."""
    names = [*scoring.members(models), *table.lineup()]
    return next(name for name in names if name in TUNED)
