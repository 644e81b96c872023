"""The digits as the notebooks receive them."""

import runpy
from functools import cache

import numpy as np

from autograder.sources import CHAPTERS


@cache
def load_digits() -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return images and labels to train on, then images and labels held out for testing.

    By E. Alpaydin and C. Kaynak, https://doi.org/10.24432/C50P49, under CC BY 4.0.
    """
    X, labels = runpy.run_path(str(CHAPTERS / "worked" / "digits.py"))["load_digits"]()
    held_out = np.arange(len(X)) % 5 == 3
    return X[~held_out], labels[~held_out], X[held_out], labels[held_out]
