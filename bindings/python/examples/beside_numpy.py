"""Times batches, histories, small calls and noise beside NumPy, and prints a table of docs/performance.md."""

import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

import vastlife

Cells = NDArray[np.uint8]
ROUNDS = 5
# NumPy gets about so many cells at a time, which stay in the cache.
CACHED_CELLS = 300_000
CALLS = 100_000
UPDATE = 0.9
NOISE = 0.001


class Stepper:
    """Life on tori in NumPy, with nothing allocated in a step. The boards lie end to end, each inside its own halo."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.padded = np.zeros((*shape[:-2], shape[-2] + 2, shape[-1] + 2), np.uint8)
        self.cells = self.padded[..., 1:-1, 1:-1]
        self.rows = np.zeros(self.padded.size - 2, np.uint8)
        self.counts = np.zeros(self.rows.size - 2 * self.padded.shape[-1], np.uint8)

    def step(self) -> None:
        padded = self.padded
        padded[..., 0, :] = padded[..., -2, :]
        padded[..., -1, :] = padded[..., 1, :]
        padded[..., 0] = padded[..., -2]
        padded[..., -1] = padded[..., 1]
        flat = padded.reshape(-1)
        width = padded.shape[-1]
        own = flat[width + 1 : -width - 1]
        np.add(flat[:-2], flat[1:-1], out=self.rows)
        self.rows += flat[2:]
        np.add(self.rows[: -2 * width], self.rows[width:-width], out=self.counts)
        self.counts += self.rows[2 * width :]
        self.counts -= own
        self.counts |= own
        np.equal(self.counts, 3, out=own.view(bool))


def plain_batch(boards: Cells, generations: int) -> Cells:
    result = np.empty_like(boards)
    size = next(size for size in range(CACHED_CELLS // boards[0].size, 0, -1) if len(boards) % size == 0)
    stepper = Stepper((size, *boards.shape[1:]))
    for first in range(0, len(boards), size):
        stepper.cells[...] = boards[first : first + size]
        for _ in range(generations):
            stepper.step()
        result[first : first + size] = stepper.cells
    return result


def plain_history(board: Cells, generations: int) -> Cells:
    frames = np.empty((generations + 1, *board.shape), np.uint8)
    stepper = Stepper(board.shape)
    frames[0] = stepper.cells[...] = board
    for frame in frames[1:]:
        stepper.step()
        frame[...] = stepper.cells
    return frames


def plain_noise(board: Cells, generations: int, update: float) -> Cells:
    """Its coins are NumPy's own, so its cells differ."""
    dice = np.random.default_rng(1)
    stepper = Stepper(board.shape)
    stepper.cells[...] = board
    numbers = np.empty(board.shape, np.float32)
    for _ in range(generations):
        before = stepper.cells.copy() if update < 1 else None
        stepper.step()
        if before is not None:
            stepper.cells ^= (before ^ stepper.cells) & (dice.random(dtype=np.float32, out=numbers) >= update)
        stepper.cells ^= dice.random(dtype=np.float32, out=numbers) < NOISE
    return stepper.cells


def timed(work: Callable[[], Cells]) -> tuple[float, Cells]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def race(name: str, plain: Callable[[], Cells], ours: Callable[..., Cells], scale: float = 1) -> None:
    """With a `scale`, vastlife does that many times NumPy's work, and their cells are not compared."""
    best = [np.inf] * 3
    for _ in range(ROUNDS):
        runs = [timed(plain), timed(partial(ours, threads=1)), timed(ours)]
        results = [cells for _, cells in runs]
        if not np.array_equal(results[1], results[2]) or (scale == 1 and not np.array_equal(results[0], results[1])):
            sys.exit(f"{name}: the cells differ")
        best = [min(before, seconds) for before, (seconds, _) in zip(best, runs, strict=True)]
    figures = [1e3 * best[0] * scale, 1e3 * best[1], 1e3 * best[2], best[0] * scale / best[1], best[0] * scale / best[2]]
    print(f"| {name} | {' | '.join(f'{figure:,.0f}' if figure >= 100 else f'{figure:.3g}' for figure in figures)} |", flush=True)


def call_time(world: vastlife.World) -> float:
    best = np.inf
    for _ in range(ROUNDS):
        start = time.perf_counter()
        for _ in range(CALLS):
            world.advance(1)
        best = min(best, time.perf_counter() - start)
    return 1e6 * best / CALLS


def main() -> None:
    def soup(*shape: int) -> Cells:
        return np.random.default_rng(1).integers(0, 2, shape, np.uint8)

    print("| job | NumPy, ms | 1 thread, ms | default, ms | NumPy ÷ 1 thread | NumPy ÷ default |\n|---|---|---|---|---|---|")
    boards = soup(20_000, 25, 25)
    for count in [1, 100]:
        race(f"20,000 boards of 25², to generation {count}", partial(plain_batch, boards, count), partial(vastlife.evolve, boards, count))
    for side, count in [(32, 10_000), (512, 500), (2048, 50)]:
        board = soup(side, side)
        ours = partial(vastlife.evolve, board, count, every=1)
        race(f"a history of {side}², {count:,} generations", partial(plain_history, board, count), ours)
    board = soup(4096, 4096)
    for update in [1, UPDATE]:
        ours = partial(vastlife.evolve, board, 200, update=update, noise=NOISE, noise_seed=1)
        race(f"4096², 200 generations, update {update}, noise {NOISE}", partial(plain_noise, board, 4, update), ours, 50)
    worlds = {"a blinker": vastlife.World.open("blinker"), "a 25² torus": vastlife.World.soup(1, size=25)}
    worlds["a 64² torus under `B2/S`"] = vastlife.World.soup(1, size=64, rule="B2/S")
    print("\n" + ", ".join(f"{call_time(world):.2f} µs for {name}" for name, world in worlds.items()))


if __name__ == "__main__":
    main()
