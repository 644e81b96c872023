"""What the explorable figures share. Each is a flip book, turned by _static/site/explore.js.

A layout is HTML with empty elements marked data-slot="name". A frame gives the HTML for each.
"""

import json
import re
from collections.abc import Callable, Mapping
from itertools import product

from IPython.display import HTML

Frame = dict[str, str]  # by slot; "position" says where the slider is
Choices = Mapping[str, list[str]]  # the options of each group of radio buttons, default first


def radio_buttons(name: str, choices: Choices) -> str:
    groups = []
    for group, (title, options) in enumerate(choices.items()):
        labels = "".join(
            f'<label><input type="radio" name="{name}-{group}" value="{option}"'
            f"{' checked' if option == options[0] else ''}> {option}</label>"
            for option in options
        )
        groups.append(f'<div role="radiogroup" aria-label="{title}"><b>{title}</b>{labels}</div>')
    return f'<div class="choices">{"".join(groups)}</div>' if groups else ""


def slider(label: str, count: int, start: int, buttons: tuple[str, str]) -> str:
    return (
        f'<input type="range" max="{count - 1}" value="{start}" aria-label="{label}">'
        f'<div class="steps"><button type="button" data-step="-1">{buttons[0]}</button>'
        '<b data-slot="position"></b>'
        f'<button type="button" data-step="1">{buttons[1]}</button></div>'
    )


def flip_book(
    name: str, layout: str, frames_for: Callable[..., list[Frame]], choices: Choices, start: int
) -> HTML:
    """Call frames_for with each combination of options, and show the default's frame at start."""
    runs = {",".join(options): frames_for(*options) for options in product(*choices.values())}
    first = next(iter(runs.values()))[start]
    pieces: dict[str, int] = {}  # frames have much in common, so each piece is sent once
    frames = {
        key: [[pieces.setdefault(frame[slot], len(pieces)) for slot in first] for frame in run]
        for key, run in runs.items()
    }
    data = {"slots": list(first), "pieces": list(pieces), "frames": frames}
    script = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("</", r"<\/")
    # With a frame filled in, the figure prints, and reads without scripts.
    filled = re.sub(r'data-slot="([\w-]+)">', lambda slot: slot[0] + first[slot[1]], layout)
    return HTML(
        f'<div class="explorable flip-book" id="explore-{name}">'
        f"{radio_buttons(name, choices)}{filled}"
        f'<script type="application/json">{script}</script></div>'
    )


def tag(name: str, style: str, content: str = "", **numbers: float) -> str:
    """Return an SVG element of the given CSS class."""
    attributes = "".join(f' {key}="{value:.4g}"' for key, value in numbers.items())
    return f'<{name} class="{style}"{attributes}>{content}</{name}>'
