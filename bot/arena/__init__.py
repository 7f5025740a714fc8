"""Matches, the Java bridge and tournaments."""
