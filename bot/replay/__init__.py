"""Recording games, and checking, analysing and showing them afterwards."""
