"""One call that draws arrays: with Observable Plot in the page, and matplotlib anywhere else."""

import sys
from typing import Any

import numpy as np

Series = dict[str, tuple[Any, Any]]  # by name: the values across, and the values up


def numbers(values: Any, logarithmic: bool = False) -> list[Any]:
    """Return nested lists of floats, with None for whatever the axis cannot show."""
    array = np.asarray(values, dtype=float)
    shown = np.isfinite(array) & (array > 0 if logarithmic else True)
    return np.where(shown, array.astype(object), np.array(None)).tolist()


def points(series: Series | None, log: str) -> dict[str, list[list[Any]]]:
    found = {}
    for name, pair in (series or {}).items():
        if len(pair) != 2 or np.size(pair[0]) != np.size(pair[1]):
            raise ValueError(f"{name!r} must be a pair of arrays of one length: (across, up)")
        found[str(name)] = [
            numbers(np.ravel(values), axis in log) for axis, values in zip("xy", pair, strict=True)
        ]
    return found


def plot(
    lines: Series | None = None,
    dots: Series | None = None,
    image: Any = None,
    extent: tuple[float, float, float, float] | None = None,
    x: str = "",
    y: str = "",
    log: str = "",
    title: str = "",
) -> None:
    """Draw one chart, as in plot({"square": (z, z**2)}, x="z").

    image is a matrix to shade. Alone, it is a small picture with row 0 at the top. With an extent
    of (left, right, bottom, top) it lies under the lines and dots, with row 0 at the bottom.
    x and y name the axes, and log is "x", "y" or "xy".
    """
    if image is not None and (np.ndim(image) != 2 or not np.size(image)):
        raise ValueError(f"image must be a matrix, but its shape is {np.shape(image)}")
    chart = {
        "lines": points(lines, log),
        "dots": points(dots, log),
        "image": None if image is None else numbers(image),
        "extent": None if extent is None else numbers(extent),
        "x": str(x),
        "y": str(y),
        "log": log,
        "title": str(title),
    }
    if sys.platform == "emscripten":
        import in_browser

        in_browser.send("chart", chart)
    else:
        with_matplotlib(chart)


def with_matplotlib(chart: dict[str, Any]) -> None:
    import matplotlib.pyplot as plt

    _, ax = plt.subplots()
    if chart["image"]:
        place = {"extent": chart["extent"], "origin": "lower"} if chart["extent"] else {}
        ax.imshow(np.array(chart["image"], dtype=float), cmap="Blues", **place)
    for kind, style in [("lines", "-"), ("dots", "o")]:
        for name, pair in chart[kind].items():
            ax.plot(*np.array(pair, dtype=float), style, label=name)
    ax.set(xlabel=chart["x"], ylabel=chart["y"], title=chart["title"])
    ax.set(**{f"{axis}scale": "log" for axis in chart["log"]})
    if chart["lines"] or chart["dots"]:
        ax.legend()
    plt.show()
