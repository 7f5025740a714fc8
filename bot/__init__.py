"""The players, and the tools around them."""
