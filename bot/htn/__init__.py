"""The hybrid agent of Neufeld et al.: a planner picks the task that the search pursues."""
