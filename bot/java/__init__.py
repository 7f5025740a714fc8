"""The Java game and its bots, fetched on first need and run headless."""
