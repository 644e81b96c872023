"""The content of our assignments: one checks file for each, and the hints that they share."""
