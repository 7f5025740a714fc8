"""NaiveMCTS over action abstractions: A1N, A2N, A3N and the plain search are its settings."""
