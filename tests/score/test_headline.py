import pytest

from clozeplaus.items import Verdict
from clozeplaus.results import ENSEMBLE, FillerResult, ModelScore, Result
from clozeplaus.ui.score import cards


def result(fillers):
    return Result(tuple(fillers), (), {}, {}, {}, ())


def scored(**scores):
    return result(
        FillerResult(
            text, one, Verdict.of(one), {}, {ENSEMBLE: ModelScore(one, one, Verdict.of(one))}
        )
        for text, one in scores.items()
    )


def ranked(**ranks):
    return result(
        FillerResult(text, None, None, {}, {"chat:a": ModelScore(rank, None, None, rank)})
        for text, rank in ranks.items()
    )


@pytest.mark.parametrize(
    ("answer", "original", "said"),
    [
        (scored(a=4.5, b=4.6, c=1), None, "“b” fits best; 2 of 3 are plausible."),
        (scored(a=4.58, b=4.61, c=1), None, "“b” and “a” fit equally well; 2 of 3 are plausible."),
        (scored(a=1, b=1, c=1, d=1), None, "None is plausible; “a” and 3 others come closest."),
        (scored(a=3), None, "“a” is neutral here."),
        (scored(a=3, b=4.5), "a", "“b” beats the original; 1 of 2 is plausible."),
        (scored(a=4.5, b=4.52), "a", "Nothing beats the original “a”; 2 of 2 are plausible."),
        (ranked(a=2, b=1, c=None), None, "“b” ranks first."),
        (ranked(a=1, b=1), None, "“a” and “b” share first place."),
        (ranked(a=None, b=None), None, "The model gave no answer that could be read."),
    ],
)
def test_the_headline_claims_only_what_the_cards_show(answer, original, said):
    assert cards.headline(answer, original) == said
