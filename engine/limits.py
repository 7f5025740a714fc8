"""The sizes that the compiled state is built for. Input past them is refused."""

MAX_SIDE = 256
MAX_UNITS = 4096
MAX_TYPES = 32
MAX_NUMBER = 2**31 - 1
"""Any time, stock, load or unit statistic: Java holds them in an `int`."""
MAX_UNIT_ID = 2**63 - 1
