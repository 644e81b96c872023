"""Figures for the chapter on the network."""

from itertools import product

import matplotlib.pyplot as plt
import numpy as np

from figures.diagram import bias_unit, blank, column, link, note, unit
from figures.style import BLUE, GREY, INK, RED, WIDTH
from solutions.cost import forward
from worked import tiny


def network_diagram() -> None:
    _, ax = plt.subplots(figsize=(WIDTH, 4.4))
    blank(ax, (-0.7, 6.3), (-2.3, 2.85))
    layers = [column(0, 2), column(2.8, 3), column(5.6, 2)]
    for l, (name, places) in enumerate(zip(["input", "hidden", "output"], layers, strict=True), 1):
        for j, at in enumerate(places, 1):
            unit(ax, at, f"$x_{j}$" if l == 1 else f"$a^{{({l})}}_{j}$", size=13)
        note(ax, (places[0][0], -1.95), f"layer {l}: {name}\n$s_{l} = {len(places)}$", size=11)
    for l, theta in enumerate([tiny.Theta1, tiny.Theta2]):
        bias = (layers[l][0][0], layers[l][0][1] + 1.1)
        bias_unit(ax, bias)
        note(ax, (bias[0], bias[1] + 0.45), "bias unit", GREY, 11)
        for end in layers[l + 1]:
            link(ax, bias, end, dashed=True)
        for start, end in product(layers[l], layers[l + 1]):
            link(ax, start, end)
        rows, columns = theta.shape
        note(ax, (bias[0] + 1.5, 2.15), rf"$\Theta^{{({l + 1})}}$: ${rows} \times {columns}$")
    link(ax, layers[1][2], layers[2][1], BLUE, 2.4)
    note(ax, (4.3, -1.15), r"$\Theta^{(2)}_{23}$", BLUE, 14)


def unit_maps() -> None:
    ticks = np.linspace(-3, 3, 61)
    x1, x2 = np.meshgrid(ticks, ticks)
    _, hidden, output = forward([tiny.Theta1, tiny.Theta2], np.c_[x1.ravel(), x2.ravel()])
    maps = {f"hidden unit {j + 1}": hidden[:, j] for j in range(3)}
    maps["output unit 1"] = output[:, 0]
    _, axes = plt.subplots(2, 2, figsize=(WIDTH, 4.8), sharex=True, sharey=True)
    for ax, (title, values) in zip(axes.flat, maps.items(), strict=True):
        height = values.reshape(x1.shape)
        ax.contourf(x1, x2, height, [0.5, 1], colors=[BLUE], alpha=0.18)
        ax.contour(x1, x2, height, [0.5], colors=[BLUE])
        ax.contour(x1, x2, height, [0.3, 0.7], colors=[GREY], linewidths=0.8, linestyles="--")
        ax.set(title=title, xticks=[-2, 0, 2], yticks=[-2, 0, 2])
    axes[1, 1].plot(*tiny.X[0], "o", color=RED)
    axes[1, 1].annotate("$x$", tiny.X[0], (-12, 2), textcoords="offset points", color=INK)
    plt.setp(axes[1], xlabel="$x_1$")
    plt.setp(axes[:, 0], ylabel="$x_2$")
