"""Anything that NumPy takes for an array, as the bytes that the library takes."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import InputError


def as_states(cells: ArrayLike) -> NDArray[np.uint8]:
    """The same rows, side by side in memory. No value is rounded or wrapped."""
    try:
        array = np.asarray(cells)
    except ValueError as error:
        raise InputError("cells need rows that are all of one length") from error
    if array.ndim != 2:
        raise InputError(f"cells need an array of two dimensions, and its shape is {array.shape}")
    if array.dtype.kind not in "biuf":
        raise InputError(f"cells are booleans or numbers, and this array's dtype is {array.dtype}")
    with np.errstate(invalid="ignore"):
        states = np.ascontiguousarray(array, dtype=np.uint8)
    if array.dtype not in (np.uint8, np.bool_) and (wrong := states != array).any():
        row, column = np.unravel_index(wrong.argmax(), wrong.shape)
        raise InputError(f"element [{row}, {column}]: {array[row, column]} is no whole number from 0 to 255")
    return states
