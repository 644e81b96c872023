"""Turns an assignment's three files into notebooks. A checks file imports its tools from here."""

from autograder.authoring.cases import Corner, Input, Inputs, exercise
from autograder.authoring.draw import Draw
from autograder.authoring.mistakes import RIGHT, WRONG, Mistake, Pick, Symptom, scalar_only

__all__ = [
    "RIGHT",
    "WRONG",
    "Corner",
    "Draw",
    "Input",
    "Inputs",
    "Mistake",
    "Pick",
    "Symptom",
    "exercise",
    "scalar_only",
]
