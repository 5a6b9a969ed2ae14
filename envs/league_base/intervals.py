"""Confidence intervals. SciPy is imported late, since asking for a move needs none of them."""

from typing import Any

import numpy as np


def wilson_interval(share: Any, count: Any, confidence: float = 0.95) -> tuple[Any, Any]:
    """As `scipy.stats.binomtest` gives it, but for arrays, and for a count that is not whole."""
    spread = normal_margin(1, confidence) ** 2 / count
    centre = (share + spread / 2) / (1 + spread)
    margin = np.sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread)
    return np.maximum(centre - margin, 0), np.minimum(centre + margin, 1)


def normal_margin(error: float, confidence: float = 0.95) -> float:
    """Half the width of the interval round an estimate with this standard error."""
    from scipy.special import ndtri

    return float(ndtri((1 + confidence) / 2) * error)


def student_margin(error: float, count: int, confidence: float = 0.95) -> float:
    """The same, where the error was itself estimated from `count` values."""
    from scipy.special import stdtrit

    return float(stdtrit(count - 1, (1 + confidence) / 2) * error)
