"""Our own assignments, by name, for the tests."""

from autograder.authoring import suites
from autograder.authoring.assignment import load
from autograder.authoring.catalogue import catalogue
from autograder.authoring.notebook import files
from autograder.authoring.page import support_name
from autograder.course.settings import Settings

ASSIGNMENTS = list(catalogue())


def functions(assignment):
    return load(assignment).functions


def cases(assignment, name, seed=None):
    return suites.cases(load(assignment), name, seed)


def support_text(assignment):
    return files(load(assignment), Settings())[f"{support_name(assignment)}.py"]
