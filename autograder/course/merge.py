"""Lays an instructor's edits of a source notebook over a newly made one.

Three versions are compared, cell by cell: what was made last time, what the instructor has now,
and what would be made today. Whichever side changed a cell has its way, unless both did.
"""

import copy
from dataclasses import dataclass, field
from typing import Literal

from nbformat import NotebookNode

from autograder.authoring.grading_data import MadeCell
from autograder.authoring.page import DIGEST_KEY, TEST_PREFIX, text_digest

Preference = Literal["", "keep", "discard"]  # what to do with an edit that clashes


@dataclass
class Merged:
    notebook: NotebookNode
    clashes: list[str] = field(default_factory=list)  # each completes "In the notebook,"


def describe(cell: NotebookNode) -> str:
    return f'the cell {cell.id} ("{" ".join(cell.source.split())[:50]}")'


def counterparts(last: dict[str, MadeCell], new: dict[str, MadeCell]) -> dict[str, str]:
    """Return each old cell's id among the new cells. An added block renumbers those below it."""
    found = {id_: id_ for id_ in last if new.get(id_) == last[id_]}
    for by_text in (True, False):
        for id_, made in last.items():
            fits = (n for n in new if (new[n].digest == made.digest if by_text else n == id_))
            free = next((n for n in fits if n not in found.values()), None)
            if free and id_ not in found:
                found[id_] = free
    return found


def woven(order: list[str], others: list[str]) -> list[str]:
    """Add to an order the ids that only another has, each after the id that it follows there."""
    order, at = list(order), 0
    for id_ in others:
        if id_ not in order:
            order.insert(at, id_)
        at = order.index(id_) + 1
    return order


def merge(
    last: dict[str, MadeCell], theirs: NotebookNode, new: NotebookNode, prefer: Preference
) -> Merged:
    merged = Merged(copy.deepcopy(theirs))
    fresh = {cell.id: cell for cell in new.cells}
    now_called = counterparts(last, {id_: MadeCell.of(cell) for id_, cell in fresh.items()})
    cells: dict[str, NotebookNode] = {}

    def theirs_wins(clash: str, can_be_kept: bool = True) -> bool:
        if not prefer or (prefer == "keep" and not can_be_kept):
            merged.clashes.append(clash)
        return prefer == "keep"

    for cell in merged.notebook.cells:
        if cell.id not in last:
            if cell.id not in fresh or theirs_wins(f"you added {describe(cell)}, and so do we"):
                cells[cell.id] = cell
        elif cell.id in now_called:
            ours, before, mine = fresh[now_called[cell.id]], last[cell.id], MadeCell.of(cell)
            after, is_test = MadeCell.of(ours), cell.id.startswith(TEST_PREFIX)
            # Format 1's digest of a cell that has been edited since is of the looser kind.
            we_changed = before.digest not in (after.digest, text_digest(ours.source))
            if mine.digest in (before.digest, after.digest):
                keep_text = not we_changed
            elif is_test:
                keep_text = theirs_wins(f"you edited {describe(cell)}, which is a test", False)
            else:
                clash = f"you edited {describe(cell)}, and the update changes it too"
                keep_text = not we_changed or theirs_wins(clash)
            clash = f"you changed the points of {describe(cell)}, and so does the update"
            if after.points not in (before.points, mine.points) and (
                mine.points == before.points or not theirs_wins(clash)
            ):
                cell.metadata.setdefault("nbgrader", {})["points"] = after.points
            cell.id, cell.source = ours.id, cell.source if keep_text else ours.source
            cells[cell.id] = cell if cell.cell_type == ours.cell_type or keep_text else ours
        elif MadeCell.of(cell).digest != last[cell.id].digest:
            clash = f"you edited {describe(cell)}, and the update removes it"
            if theirs_wins(clash, "nbgrader" not in cell.metadata):
                cell.id = f"kept_{MadeCell.of(cell).digest}"
                cells[cell.id] = cell

    deleted = {id_ for old, id_ in now_called.items() if old not in {c.id for c in theirs.cells}}
    for id_ in sorted(deleted):
        is_needed = fresh[id_].cell_type == "code" and "nbgrader" in fresh[id_].metadata
        clash = f"you deleted {describe(fresh[id_])}, which grading needs"
        if is_needed and not theirs_wins(clash, False):
            deleted.remove(id_)

    our_order, their_order = [id_ for id_ in fresh if id_ not in deleted], list(cells)
    as_made = [now_called[id_] for id_ in last if now_called.get(id_) in cells]
    they_moved, we_moved = ([i for i in o if i in as_made] != as_made for o in (cells, our_order))
    if they_moved and (not we_moved or theirs_wins("you moved cells, and so does the update")):
        order = woven(their_order, our_order)
    else:
        order = woven(our_order, their_order)
    merged.notebook.cells = [(fresh | cells)[id_] for id_ in order]
    for cell in merged.notebook.cells:
        if cell.cell_type == "markdown" and "nbgrader" not in cell.metadata:
            cell.metadata[DIGEST_KEY] = text_digest(cell.source)
    return merged
