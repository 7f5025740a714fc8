"""Agents and their evolved weights, as TOML files."""
