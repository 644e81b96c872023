"""Runs students' code in a process of its own. Inputs go in, and plain data comes out."""
