"""Choosing among the family's strategies by simulating whole games, and learning them offline."""
