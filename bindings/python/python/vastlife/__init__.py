"""Conway's Game of Life and its family of rules, on the GPU, on all cores, or by HashLife.

>>> import vastlife
>>> world = vastlife.World.from_array([[0, 0, 0, 0], [1, 1, 1, 0], [0, 0, 0, 0], [0, 0, 0, 0]], topology="torus")
>>> world.advance(1)
>>> world.to_array()[:, 1].tolist(), world.population
([1, 1, 1, 0], 3)

Positions are (x, y), with x to the right and y down, and arrays are indexed [y, x]. A region is an inclusive
(left, top, right, bottom). Every engine gives the same cells.
"""

from ._errors import CancelledError, Error, FailedError, InputError, LimitError, LoadWarning
from ._native import Census, Pattern, World, __version__, adapters, census, evolve, patterns
from ._types import BatchOptions, EngineOptions, Identity, NoiseOptions, Options, PictureOptions

__all__ = [
    "BatchOptions",
    "CancelledError",
    "Census",
    "EngineOptions",
    "Error",
    "FailedError",
    "Identity",
    "InputError",
    "LimitError",
    "LoadWarning",
    "NoiseOptions",
    "Options",
    "Pattern",
    "PictureOptions",
    "World",
    "__version__",
    "adapters",
    "census",
    "evolve",
    "patterns",
]
