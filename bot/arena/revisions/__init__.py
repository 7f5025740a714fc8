"""`git:REV[:AGENT]`: this project at a revision, as a player."""
