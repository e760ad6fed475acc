"""When raters disagree about a filler."""

import numpy as np
from numpy.typing import ArrayLike

from clozeplaus.analysis.correlation import Mask
from clozeplaus.rating_scale import RatingScale


def is_disputed(lowest: ArrayLike, highest: ArrayLike, scale: RatingScale) -> Mask:
    """For each filler, whether its lowest and highest rating are half the scale or more apart."""
    return np.asarray(np.subtract(highest, lowest) >= (scale.high - scale.low) / 2)
