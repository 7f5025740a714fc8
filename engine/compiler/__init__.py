"""All that touches Numba's insides: decorators, records and the kernel cache."""
