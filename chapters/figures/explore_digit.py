"""The pad for drawing a digit, which _static/site/digit.js brings to life."""

import json

import numpy as np
from IPython.display import HTML
from scipy.interpolate import splev, splprep

from solutions.training import train
from worked.digits import load_digits

# Points that a pen passes through, on a square of side 100. They serve a reader with no pointer.
EXAMPLES = [
    [[(33, 24), (50, 15), (65, 27), (48, 47)], [(48, 47), (68, 60), (58, 82), (31, 80)]],
    [[(28, 19), (50, 18), (72, 18)], [(72, 18), (56, 50), (44, 85)], [(38, 52), (72, 50)]],
    [[(50, 15), (31, 38), (34, 73), (52, 85), (69, 62), (67, 28), (50, 15)]],
    [[(32, 30), (48, 15), (64, 30), (52, 58), (32, 83)], [(32, 83), (52, 82), (73, 83)]],
    [[(60, 15), (40, 38), (34, 68), (50, 85), (68, 72), (57, 55), (36, 62)]],
    [[(69, 17), (38, 18)], [(38, 18), (35, 46)], [(35, 46), (58, 46), (64, 72), (34, 83)]],
]
# Each argument of the chapter's `learn`: its label, the slider's values, and the one to start at.
CONTROLS: dict[str, tuple[str, list[float], float]] = {
    "rate": ("Learning rate α", [0.01, 0.03, 0.1, 0.3, 1, 3, 10], 1),
    "hidden": ("Hidden units", [1, 2, 4, 8, 16, 24, 32, 48], 24),
    "lam": ("Penalty λ", [0, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30], 0.1),
}


def smooth(points: list[tuple[int, int]]) -> list[list[float]]:
    curve, _ = splprep(np.transpose(points), s=0, k=min(3, len(points) - 1))
    return np.transpose(splev(np.linspace(0, 1, 6 * len(points)), curve)).round(1).tolist()


def reader(thetas: list[np.ndarray] | None) -> str:
    data = {
        "thetas": thetas and [theta.round(3).tolist() for theta in thetas],
        "examples": [[smooth(stroke) for stroke in strokes] for strokes in EXAMPLES],
    }
    labels = "".join(
        f'<text class="label" x="{x}" y="246">{words}</text>'
        for x, words in [(49, "64 pixels"), (160, "hidden units"), (312, "10 outputs")]
    )
    return (
        '<div class="digit-reader"><div>'
        '<svg class="pad" viewBox="0 0 100 100" role="img" aria-label="A pad to draw a digit on">'
        '<path></path></svg><div class="bar"><button type="button" data-clear>Clear</button>'
        '<button type="button" data-example>Next example</button></div></div>'
        '<svg viewBox="0 0 360 256" role="img" aria-label="The activation of every unit">'
        f'<g class="units"></g>{labels}</svg><p role="status"></p>'
        f'<script type="application/json">{json.dumps(data, separators=(",", ":"))}</script></div>'
    )


def trained_reader() -> HTML:
    images, labels = load_digits()
    thetas = train([64, 24, 10], images, np.eye(10)[labels], lam=0.5, seed=0)
    return HTML(f'<div class="explorable">{reader(thetas)}</div>')


def trainer() -> HTML:
    """Return the controls, which _static/live/trainer.js connects to the reader's own code."""
    sliders = "".join(
        f'<label>{label}<input type="range" name="{name}" max="{len(values) - 1}" '
        f'value="{values.index(start)}" data-values="{" ".join(map(str, values))}">'
        f'<b aria-hidden="true">{start}</b></label>'
        for name, (label, values, start) in CONTROLS.items()
    )
    return HTML(
        f'<div class="explorable trainer">{sliders}<div class="chart"></div>{reader(None)}</div>'
    )
