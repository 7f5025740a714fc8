"""How fast the forward model and the search are."""
