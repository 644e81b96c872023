"""The checker that students receive. It needs only NumPy, and holds no solution.

autograder.authoring.support joins these modules into one file, so they import from each other
only as `from autograder.checker.module import name`, and no two define the same name.
"""
