"""The rules, compiled. `engine.game.Game` fronts them for Python."""
