"""One action for one unit, by rule."""
