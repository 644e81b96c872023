"""The reference answers. Each one's signature and docstring become the student's stub."""

import numpy as np


def mean_squared_error(a: np.ndarray, y: np.ndarray) -> float:
    """Return the mean of the squared differences between the vectors a and y."""
    return float(np.mean((a - y) ** 2))
