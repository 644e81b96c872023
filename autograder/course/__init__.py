"""A course's folder: its settings, and the commands that make it and change it."""
