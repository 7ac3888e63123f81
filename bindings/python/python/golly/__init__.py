"""Golly's calls, on vastlife: `import golly as g`, and then `g.new("")`, `g.putcells(...)` and `g.run(100)`.

They act on layers of their own, which start as one empty world. Messages are printed, and questions are asked with `input`.
"""

import threading
from collections.abc import Callable
from typing import Any

from vastlife._native import Golly

_layers = Golly()
_turn = threading.RLock()


def _function(name: str) -> Callable[..., Any]:
    def call(*args: Any) -> Any:
        with _turn:
            return _layers.call(name, args)

    call.__name__ = name
    return call


_functions = {name: _function(name) for name in Golly.calls()}
__all__ = list(_functions)


def __getattr__(name: str) -> Callable[..., Any]:
    if name not in _functions:
        raise AttributeError(f"Golly has no call {name}")
    return _functions[name]


def __dir__() -> list[str]:
    return __all__
