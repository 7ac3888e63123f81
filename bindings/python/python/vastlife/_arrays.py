"""Anything that NumPy takes for an array, as the bytes that the library takes."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import InputError

BLOCK = 128


def by_rows(array: NDArray[Any]) -> NDArray[Any]:
    """A copy of an array that lies column by column. NumPy's own copy misses the cache at every element."""
    copy = np.empty(array.shape, array.dtype)
    for top in range(0, array.shape[0], BLOCK):
        for left in range(0, array.shape[1], BLOCK):
            block = np.s_[top : top + BLOCK, left : left + BLOCK]
            copy[block] = array[block].copy(order="F")
    return copy


def as_states(cells: ArrayLike) -> NDArray[np.uint8]:
    """The same rows, side by side in memory. No value is rounded or wrapped."""
    if np.ma.is_masked(cells):
        raise InputError("a masked cell has no state; fill them first, as with cells.filled(0)")
    try:
        array = np.asarray(cells)
    except ValueError as error:
        raise InputError("cells need rows that are all of one length") from error
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[:, :, 0]
    if array.ndim != 2:
        raise InputError(f"cells need an array of two dimensions, and its shape is {array.shape}")
    if array.dtype.kind not in "biuf":
        raise InputError(f"cells are booleans or numbers, and this array's dtype is {array.dtype}")
    if abs(array.strides[1]) > abs(array.strides[0]) > 0:
        array = by_rows(array)
    with np.errstate(invalid="ignore"):
        states = np.ascontiguousarray(array, dtype=np.uint8)
    if array.dtype not in (np.uint8, np.bool_) and (wrong := states != array).any():
        row, column = np.unravel_index(wrong.argmax(), wrong.shape)
        raise InputError(f"element [{row}, {column}]: {array[row, column]} is no whole number from 0 to 255")
    return states
