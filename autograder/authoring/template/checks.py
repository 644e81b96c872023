"""Each function's points, cases and known mistakes, and the rubric for the written question."""

import numpy as np

from autograder.authoring import Draw, Input, Inputs, Mistake, Pick, exercise

RUBRIC = """
The two losses are equal, at 1. Squaring makes one error of 10 count as much as a hundred of 1.

- **Half the points:** both losses are 1.
- **Half the points:** the square gives a large error far more weight than a small one.
"""

MISTAKES = {
    "sum-for-mean": Mistake("Your loss grows with the number of predictions. Take their mean."),
    "not-squared": Mistake("You average the sizes of the errors, and not their squares."),
}


# Each property has its points, and the words that students see. "Leaves its arguments unchanged"
# is added to them, for a quarter of a point.
@exercise(single=(0.25, "Right for one prediction"), many=(1.5, "Right for many predictions"))
def mean_squared_error(draw: Draw) -> Inputs:
    # Numbers from `draw` differ between the visible cases and the hidden ones.
    yield Input("single", draw.numbers(1), draw.numbers(1, reach=5))
    for m in (3, draw.size(10, 20), 500):
        yield Input("many", draw.numbers(m), draw.numbers(m, reach=5))


# A failing answer is run on these arguments, and a mistake is named if the results match.
@mean_squared_error.mistakes([np.array([1.0, 4.0, -2.0]), np.array([0.5, 1.0, 2.0])])
def mean_squared_error_mistakes(pick: Pick, a: np.ndarray, y: np.ndarray) -> float:
    errors = pick((a - y) ** 2, {"not-squared": abs(a - y)})
    return pick(errors.mean(), {"sum-for-mean": errors.sum()})
