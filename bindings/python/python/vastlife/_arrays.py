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


def as_array(cells: ArrayLike) -> NDArray[Any]:
    if np.ma.is_masked(cells):
        raise InputError("a masked cell has no state; fill them first, as with cells.filled(0)")
    try:
        return np.asarray(cells)
    except ValueError as error:
        raise InputError("cells need rows that are all of one length") from error


def as_states(cells: ArrayLike) -> NDArray[np.uint8]:
    """The same rows, side by side in memory."""
    array = as_array(cells)
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[:, :, 0]
    if array.ndim != 2:
        raise InputError(f"cells need an array of two dimensions, and its shape is {array.shape}")
    return as_bytes(array)


def as_boards(cells: ArrayLike) -> NDArray[np.uint8]:
    """The same board or boards, with their rows side by side in memory."""
    array = as_array(cells)
    if array.ndim not in (2, 3):
        raise InputError(f"boards need an array of shape (h, w) or (n, h, w), and its shape is {array.shape}")
    return as_bytes(array)


def as_bytes(array: NDArray[Any]) -> NDArray[np.uint8]:
    """No value is rounded or wrapped."""
    if array.dtype.kind not in "biuf":
        raise InputError(f"cells are booleans or numbers, and this array's dtype is {array.dtype}")
    if array.ndim == 2 and abs(array.strides[1]) > abs(array.strides[0]) > 0:
        array = by_rows(array)
    if array.dtype in (np.uint8, np.bool_):
        return np.ascontiguousarray(array, dtype=np.uint8)
    with np.errstate(invalid="ignore"):
        states = np.ascontiguousarray(array, dtype=np.uint8)
    if (wrong := states != array).any():
        place = np.unravel_index(wrong.argmax(), wrong.shape)
        raise InputError(f"element {[int(index) for index in place]}: {array[place]} is no whole number from 0 to 255")
    return states
