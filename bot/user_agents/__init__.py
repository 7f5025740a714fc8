"""A user's own agent, `py:FILE:CLASS`, with modules of its own."""
