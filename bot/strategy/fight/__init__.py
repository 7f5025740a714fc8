"""The fight search: a plan gives the orders, and units in contact leave it only on evidence."""
