"""The game: unit types, states, rules, maps, paths, fog and the agent interface."""
