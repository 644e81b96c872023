"""Runs one of an exercise's plotting cells with the right answers, to show what it draws."""

import contextlib
import io
import sys
from types import ModuleType
from typing import Any

import numpy as np

from autograder.authoring.page import support_name


def plotted(assignment: str, support: str, cells: list[str]) -> tuple[str, bytes]:
    """Run the support file and then these trusted cells. Return what the last prints and draws."""
    import matplotlib.pyplot as plt  # here, because it is slow to load

    module, printed, image = ModuleType(support_name(assignment)), io.StringIO(), io.BytesIO()
    namespace: dict[str, Any] = {}
    plt.switch_backend("agg")
    sys.modules[module.__name__] = module
    try:
        exec(support, vars(module))
        with contextlib.redirect_stdout(printed), np.errstate(all="ignore"):
            for cell in cells:
                exec(cell.replace("plt.show()", ""), namespace)
        plt.savefig(image, format="png", dpi=110)
    finally:
        del sys.modules[module.__name__]
        plt.close("all")
    return printed.getvalue(), image.getvalue()
