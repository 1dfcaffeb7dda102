"""Run one notebook's code away from the grader, and judge its results."""
