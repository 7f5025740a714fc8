"""Failures that a user can act on. The command line prints their message and no traceback."""


class UserError(Exception):
    """Something could not be done; the message names the cause and what to try."""


class InputError(UserError, ValueError):
    """A malformed map, table, state, preset or option."""


class SetupError(UserError):
    """A game cannot be played fairly as it is set up, so it stops and nobody loses it."""
