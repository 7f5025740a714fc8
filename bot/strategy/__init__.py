"""The agent `a3n`: a parametrised script, searches over its strategies and fights, and training."""
