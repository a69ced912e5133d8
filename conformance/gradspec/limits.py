"""Bounds on what a case may ask for: far above real use, and checked before allocating."""

MAX_OPS = 1_000_000
"""Ops in one program, after `unroll` and inlining."""

MAX_DEPTH = 32
"""Regions, `unroll` loops and helper calls inside one another."""

MAX_ELEMENTS = 2**27
"""Elements in one tensor of static shape."""

MAX_RANK = 16

MAX_PLACES = 1024
"""Places of one `parallel_do`."""

MAX_LITERAL_ELEMENTS = 100_000
"""Elements that arithmetic on literals may give."""

MAX_STORED_ELEMENTS = 2**28
"""Elements in all the initial values and reader batches of one program."""
