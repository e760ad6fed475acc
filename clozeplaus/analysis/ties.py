"""Rounding before ranking, so that differences too small to show are ties."""

import numpy as np

from clozeplaus.analysis.correlation import Floats

SCORE_DECIMALS = 4
RAW_DIGITS = 6


def round_scores(scores: Floats) -> Floats:
    """Scores on the 1-5 scale."""
    return scores.round(SCORE_DECIMALS)


def round_raw(values: Floats) -> Floats:
    """Values on any scale, which keep RAW_DIGITS significant digits and SCORE_DECIMALS decimals.

    Decimals alone would tie probabilities such as 1e-9 and 1e-12. Digits alone would tie values
    that share a large offset.
    """
    large = 10.0 ** (RAW_DIGITS - SCORE_DECIMALS - 1)
    return np.array(
        [
            round(value, SCORE_DECIMALS)
            if abs(value) >= large
            else float(f"{value:.{RAW_DIGITS}g}")
            for value in values.tolist()
        ]
    )
