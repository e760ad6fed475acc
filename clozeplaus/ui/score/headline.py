"""The answer in one sentence."""

from clozeplaus.items import Verdict
from clozeplaus.results import FillerResult, Result, format_score


def of(result: Result, original: str | None = None) -> str:
    """Fillers whose cards show the same score are tied."""
    ranked = result.ranked()
    best = [filler for filler in ranked if standing(filler) == standing(ranked[0])]
    names = _listed([filler.text for filler in best])
    verdict = ranked[0].verdict
    if verdict is None:
        return _of_ranking(ranked, best, names)
    if len(ranked) == 1:
        return f"{names} is {verdict.lower()} here."
    fitting = sum(filler.verdict is Verdict.PLAUSIBLE for filler in ranked)
    if not fitting:
        return f"None is plausible; {names} {'comes' if len(best) == 1 else 'come'} closest."
    count = f"{fitting} of {len(ranked)} {'is' if fitting == 1 else 'are'} plausible"
    if original and original in (filler.text for filler in ranked):
        if original in (filler.text for filler in best):
            return f"Nothing beats the original “{original}”; {count}."
        return f"{names} {'beats' if len(best) == 1 else 'beat'} the original; {count}."
    return f"{names} {'fits best' if len(best) == 1 else 'fit equally well'}; {count}."


def standing(filler: FillerResult) -> str:
    """The one number on a card: the score, or with no score the first model's rank."""
    if filler.score is not None:
        return format_score(filler.score)
    rank = next(iter(filler.models.values())).rank
    return "–" if rank is None else f"#{rank}"


def _of_ranking(ranked: list[FillerResult], best: list[FillerResult], names: str) -> str:
    model, first = next(iter(ranked[0].models.items()))
    if first.rank is None:
        return "The model gave no answer that could be read."
    if len(ranked) == 1:
        return "This model only ranks fillers. Add another to compare with."
    whose = f" by {model}" if len(ranked[0].models) > 1 else ""
    return f"{names} {'ranks first' if len(best) == 1 else 'share first place'}{whose}."


def _listed(texts: list[str]) -> str:
    if len(texts) > 3:
        return f"“{texts[0]}” and {len(texts) - 1} others"
    *others, last = (f"“{text}”" for text in texts)
    return f"{', '.join(others)} and {last}" if others else last
