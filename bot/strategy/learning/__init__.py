"""Learning offline, by self-play: the portfolio and the weights for fights."""
