"""A competition entry: writing its jar and wheel, and playing from the jar."""
