"""One timing-aware script whose parameters span a whole family of strategies."""
