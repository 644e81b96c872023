"""The L-BFGS that chapter 6 derives. A test keeps this file and the chapter's cells the same."""

from collections.abc import Callable, Iterator

import numpy as np

Objective = Callable[[np.ndarray], tuple[float, np.ndarray]]  # from w to J and its gradient
Point = tuple[np.ndarray, float, np.ndarray]  # w, J and the gradient


def divide(g: np.ndarray, pairs: list[tuple[np.ndarray, np.ndarray]], scale: float) -> np.ndarray:
    """Return Hg: the slopes g, divided by the curvature."""
    if not pairs:
        return scale * g
    v, c = pairs[-1]
    share = (v @ g) / (v @ c)
    rest = divide(g - share * c, pairs[:-1], scale)
    return rest + (share - (c @ rest) / (v @ c)) * v


def line_search(
    f: Objective, w: np.ndarray, J: float, g: np.ndarray, d: np.ndarray
) -> Point | None:
    """Return w, J and g after a good step along d, or None."""
    short, long, t = 0.0, np.inf, 1.0
    for _ in range(40):
        new_J, new_g = f(w + t * d)
        if not new_J <= J + 1e-4 * t * (g @ d):  # true of NaN too
            long = t
        elif new_g @ d <= 0.9 * (g @ d):
            short = t
        else:
            return w + t * d, new_J, new_g
        t = 2 * t if long == np.inf else (short + long) / 2
    return None


def lbfgs(f: Objective, w: np.ndarray, memory: int = 10) -> Iterator[Point]:
    """Yield w, J and g at the start, and after every step."""
    J, g = f(w)
    yield w, J, g
    pairs: list[tuple[np.ndarray, np.ndarray]] = []
    scale = 1 / float(np.linalg.norm(g) or 1)  # 1 if g is zero
    while found := line_search(f, w, J, g, -divide(g, pairs, scale)):
        new_w, _, new_g = found
        v, c = new_w - w, new_g - g
        pairs, scale = [*pairs, (v, c)][-memory:], (v @ c) / (c @ c)
        w, J, g = found
        yield w, J, g
