"""The fight search: a plan gives the orders, and bandits may overrule it near a fight."""
