"""The two vendors' shader compilers, which run with no card."""

from typing import NamedTuple


class Usage(NamedTuple):
    """What one invocation of a compiled shader takes, in 32-bit registers."""

    registers: int
    spills: int
