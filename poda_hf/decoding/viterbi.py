"""The likeliest valid tag sequence: an I tag follows only a B or an I of its own label."""

import numpy as np
from numpy.typing import NDArray


def best_tags(log_probabilities: NDArray[np.float32]) -> NDArray[np.intp]:
    """From [sequences, units, classes] to [sequences, units]. Pad short sequences with zeros.

    The classes are O, then B and I for each label. The work is linear in their number.
    """
    sequences, units, classes = log_probabilities.shape
    beginnings = np.arange(1, classes, 2)
    best = np.full((sequences, classes), -np.inf, np.float32)
    best[:, 0] = 0
    previous = np.empty((units, sequences, classes), np.intp)
    for unit in range(units):
        previous[unit] = best.argmax(1)[:, None]
        previous[unit, :, 2::2] = beginnings + (best[:, 2::2] > best[:, 1::2])
        best = np.take_along_axis(best, previous[unit], 1) + log_probabilities[:, unit]
    tags = np.empty((sequences, units), np.intp)
    current = best.argmax(1)
    for unit in reversed(range(units)):
        tags[:, unit] = current
        current = previous[unit, np.arange(sequences), current]
    return tags
