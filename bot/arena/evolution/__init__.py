"""Evolving an agent's settings by playing games."""
