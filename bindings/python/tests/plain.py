"""Life as anyone would write it in NumPy, to hold vastlife to."""

import numpy as np

GLIDER = np.array([[0, 1, 0], [0, 0, 1], [1, 1, 1]], np.uint8)


def step(cells, generations=1, birth=(3,), survival=(2, 3), states=2, edges="wrap", reach=1):
    """States above 1 are dying, as in a Generations rule. `edges` is "wrap" for a torus and "constant" for a box."""
    height, width = cells.shape
    for _ in range(generations):
        live = cells == 1
        padded = np.pad(live.astype(int), reach, mode=edges)
        offsets = range(2 * reach + 1)
        neighbours = sum(padded[y : y + height, x : x + width] for y in offsets for x in offsets) - live
        lives = ((cells == 0) & np.isin(neighbours, birth)) | (live & np.isin(neighbours, survival))
        cells = np.where(lives, 1, np.where(cells == 0, 0, (cells.astype(int) + 1) % states)).astype(np.uint8)
    return cells


def noise(shape, states=2, seed=1):
    random = np.random.default_rng(seed)
    return np.where(random.random(shape) < 0.6, 0, random.integers(1, states, shape)).astype(np.uint8)


def same(found, wanted):
    np.testing.assert_array_equal(found, np.asarray(wanted, np.uint8), strict=True)
