"""Figures for the chapter on training, and the experiments behind them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from scipy.optimize import minimize

from figures.style import BLUE, GREEN, ORANGE, RED, WIDTH
from solutions.cost import forward
from solutions.stable import stable_cost
from solutions.training import initial_weights, objective, train, unroll

Examples = tuple[np.ndarray, np.ndarray]
Objective = Callable[[np.ndarray], tuple[float, np.ndarray]]

SIGNED = LinearSegmentedColormap.from_list("signed", [RED, "white", BLUE])


class BudgetSpent(Exception):
    """Stops an optimiser that has had its share of evaluations."""


def descend(f: Objective, w: np.ndarray, rate: float) -> None:
    """Run gradient descent until f raises."""
    while True:
        w = w - rate * f(w)[1]


def race(
    examples: Examples, sizes: list[int], lam: float, rates: list[float], budget: int
) -> dict[str, np.ndarray]:
    """Return each optimiser's lowest cost so far, after each evaluation of J and its gradient."""
    start = unroll(initial_weights(sizes, seed=0))

    def record(optimiser: Callable[..., object], **settings: object) -> np.ndarray:
        costs: list[float] = []

        def counted(w: np.ndarray) -> tuple[float, np.ndarray]:
            if len(costs) == budget:
                raise BudgetSpent
            value, gradient = objective(w, sizes, *examples, lam)
            costs.append(value)
            return value, gradient

        with suppress(BudgetSpent):
            optimiser(counted, start, **settings)
        return np.minimum.accumulate(costs)

    descents = [record(descend, rate=rate) for rate in rates]
    return {
        "gradient descent": min(descents, key=lambda costs: costs[-1]),
        "CG": record(minimize, jac=True, method="CG"),
        "BFGS": record(minimize, jac=True, method="BFGS"),
        "L-BFGS": record(minimize, jac=True, method="L-BFGS-B"),
    }


def race_curves(results: dict[str, np.ndarray]) -> None:
    _, ax = plt.subplots(figsize=(WIDTH, 3.7))
    styles = [(ORANGE, ":"), (GREEN, "-."), (RED, "--"), (BLUE, "-")]
    for (name, costs), (colour, dash) in zip(results.items(), styles, strict=True):
        ax.plot(np.arange(1, len(costs) + 1), costs, dash, color=colour, label=name)
    ax.set(xlabel="evaluations of $J$ and its gradient", ylabel="lowest $J$ so far")
    ax.set(xlim=(0, None), ylim=(0.5, 3.8))
    ax.legend()
    ax.grid()
    plt.show()


@dataclass
class Fit:
    """A network trained at one λ."""

    lam: float
    thetas: list[np.ndarray]

    def loss(self, examples: Examples) -> float:
        """Return the mean loss, with no penalty."""
        return stable_cost(self.thetas, *examples, lam=0)

    def read(self, X: np.ndarray) -> np.ndarray:
        return forward(self.thetas, X)[-1].argmax(axis=1)

    def misread(self, examples: Examples) -> np.ndarray:
        """Return the positions of the examples that the network gets wrong."""
        X, Y = examples
        return np.flatnonzero(self.read(X) != Y.argmax(axis=1))


def sweep(examples: Examples, sizes: list[int], lams: list[float]) -> list[Fit]:
    return [Fit(lam, train(sizes, *examples, lam, seed=0)) for lam in lams]


def features(fit: Fit) -> None:
    """Draw each hidden unit's incoming weights as an image, all on one scale."""
    W = fit.thetas[0][:, 1:]
    limit = np.quantile(abs(W), 0.99)
    figure, axes = plt.subplots(len(W) // 8, 8, figsize=(WIDTH, 2.9))
    for ax, row in zip(axes.flat, W, strict=True):
        image = ax.imshow(row.reshape(8, 8), cmap=SIGNED, vmin=-limit, vmax=limit)
        ax.axis("off")
    figure.colorbar(image, ax=axes, location="bottom", shrink=0.5, extend="both", label="weight")
    plt.show()


def misread_digits(fit: Fit, examples: Examples) -> None:
    """Draw every misread image, under the first well-read image of each digit."""
    X, labels = examples[0], examples[1].argmax(axis=1)
    readings, wrong = fit.read(X), fit.misread(examples)
    right = [np.flatnonzero((labels == digit) & (readings == digit))[0] for digit in range(10)]
    rows = -(-len(wrong) // 10)
    figure = plt.figure(figsize=(WIDTH, 1.15 * (1 + rows)))
    grid = figure.add_gridspec(2, height_ratios=[1, rows])
    upper, lower = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
    upper.suptitle("Read correctly", fontsize=11)
    lower.suptitle("Misread: label → reading", fontsize=11)
    for panel, height, shown in [(upper, 1, right), (lower, rows, list(wrong))]:
        for place, i in enumerate(shown, start=1):
            ax = panel.add_subplot(height, 10, place)
            ax.imshow(X[i].reshape(8, 8), cmap="gray_r", vmin=0, vmax=1)
            ax.set_title(f"{labels[i]}→{readings[i]}" if i in wrong else f"{labels[i]}", pad=3)
            ax.axis("off")
    plt.show()
