"""Batches, histories and noise, held to plain NumPy."""

import base64
import pickle
from functools import partial

import numpy as np
import pytest
from coins import heads
from plain import GLIDER, noise, same, step

from vastlife import InputError, LimitError, Pattern, World, census, evolve

ENGINES = ["cpu", "gpu"]
TABLE = np.random.default_rng(1).integers(0, 2, 512).astype(np.uint8)


def square(cells, edges):
    height, width = cells.shape
    padded = np.pad(cells, 1, mode=edges)
    return [padded[y : y + height, x : x + width].astype(int) for y in range(3) for x in range(3)]


def mapped(cells, edges):
    return TABLE[sum(part << (8 - place) for place, part in enumerate(square(cells, edges)))]


def hexagonal(cells, edges):
    """B2o/S2m34H."""
    parts = square(cells, edges)
    ring = [parts[place] for place in (1, 5, 8, 7, 3, 0)]
    count = sum(ring)
    ortho, meta = (sum(ring[at] & ring[at - gap] for at in range(6)) * (count == 2) for gap in (1, 2))
    return np.where(cells, (meta > 0) | (count == 3) | (count == 4), ortho > 0).astype(np.uint8)


def wireworld(cells, edges):
    heads_near = sum(part == 1 for part in square(cells, edges))
    return np.choose(cells, [0, 2, 3, np.where((heads_near == 1) | (heads_near == 2), 1, 3)]).astype(np.uint8)


def life_history(cells, edges):
    return np.where(step(cells % 2, edges=edges), 1, 2 * (cells > 0)).astype(np.uint8)


# Each has its states, and its step.
FAMILIES = {
    "B3/S23": (2, step),
    "B013/S2": (2, partial(step, birth=(0, 1, 3), survival=(2,))),
    "345/2/4": (4, partial(step, birth=(2,), survival=(3, 4, 5), states=4)),
    "R2,C3,S5-9,B6-8": (3, partial(step, birth=(6, 7, 8), survival=range(5, 10), states=3, reach=2)),
    "MAP" + base64.b64encode(np.packbits(TABLE)).decode(): (2, mapped),
    "B2o/S2m34H": (2, hexagonal),
    "WireWorld": (4, wireworld),
    "LifeHistory": (3, life_history),
}


def history(cells, rule, generations, edges="wrap", update=1.0, flip=0.0, seed=0):
    frames = [cells]
    for generation in range(generations):
        cells = np.where(heads(update, seed, 0, generation, cells.shape), FAMILIES[rule][1](cells, edges=edges), cells)
        is_live = cells % 2 if rule == "LifeHistory" else cells
        cells = np.where(heads(flip, seed, 1, generation, cells.shape), is_live == 0, cells).astype(np.uint8)
        frames.append(cells)
    return np.array(frames)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("rule", FAMILIES)
def test_batches_histories_and_noise_equal_numpy(rule, engine):
    for shape, topology, edges in [((19, 7, 25), "torus", "wrap"), ((2, 43, 67), "box", "constant")]:
        boards = noise(shape, FAMILIES[rule][0])
        run = partial(evolve, boards, 5, rule=rule, topology=topology, engine=engine)
        wanted = np.stack([history(board, rule, 5, edges) for board in boards], axis=1)
        same(run(), wanted[-1])
        same(run(every=2), wanted[[0, 2, 4, 5]])
        live = wanted % 2 if rule == "LifeHistory" else wanted > 0
        np.testing.assert_array_equal(run(every=1, populations=True), live.sum(axis=(2, 3)))
        noisy = [history(board, rule, 5, edges, 0.8, 0.05, 7 + index) for index, board in enumerate(boards)]
        same(run(every=1, update=0.8, noise=0.05, noise_seed=7), np.stack(noisy, axis=1))
    world = World.from_array(boards[0], rule=rule, engine=engine, update=0.6, noise=1 / 3, noise_seed=2**63)
    same(world.history(4), history(boards[0], rule, 4, "wrap", 0.6, 1 / 3, 2**63))


@pytest.mark.parametrize("engine", ENGINES)
def test_each_board_can_have_its_own_rule(engine):
    rules = list(FAMILIES) * 3
    boards = noise((len(rules), 9, 11))
    wanted = [history(board, rule, 3)[-1] for board, rule in zip(boards, rules, strict=True)]
    same(evolve(boards, 3, rule=np.array(rules), engine=engine), wanted)


def test_shapes_come_back_as_they_went_in():
    board = noise((5, 6))
    same(evolve(board.astype(bool).tolist(), 2), step(board, 2))
    same(evolve(board.T.astype(float), 1e0), step(board.T))
    assert evolve(board, 4, every=2).shape == (3, 5, 6)
    assert evolve(board, 4, populations=True) == step(board, 4).sum()
    assert evolve(np.zeros((0, 5, 6)), 4, every=1).shape == (5, 0, 5, 6)
    large = noise((1100, 1031))
    same(evolve(large, 3), step(large, 3))
    same(evolve(large, 5, every=2), [step(large, generation) for generation in (0, 2, 4, 5)])


@pytest.mark.parametrize(
    "call, cause",
    [
        (lambda boards: evolve(boards * 2), "board 0, row"),
        (lambda boards: evolve(boards[None]), "shape"),
        (lambda boards: evolve(boards - 0.5), r"element \[0, 0, 0\]"),
        (lambda boards: evolve(boards, rule=["B3/S23"] * 2), "3 boards and 2 rules"),
        (lambda boards: evolve(boards, rule="B3/S23:T9,9"), "another grid"),
        (lambda boards: evolve(boards, topology="infinite"), "cannot be infinite"),
        (lambda boards: evolve(boards, engine="hashlife"), "does not run batches"),
        (lambda boards: evolve(boards, every=0), "1 or more"),
        (lambda boards: evolve(boards, noise=2), "between 0 and 1"),
        (lambda boards: evolve(boards, noise_seed=1), "no effect"),
    ],
)
def test_bad_batches_are_refused(call, cause):
    with pytest.raises(InputError, match=cause):
        call(noise((3, 5, 6)))


def test_a_batch_keeps_to_its_limits():
    with pytest.raises(LimitError, match="the result"):
        evolve(noise((9, 9)), 1e15, every=1)
    with pytest.raises(LimitError):
        evolve(noise((9, 9)), 1e15, seconds=0.1)


def test_a_noisy_world_pickles_and_copies_with_its_coins():
    world = World.soup(3, size=30, noise=0.01)
    world.advance(5)
    assert world.noise == (1.0, 0.01, 3)
    for twin in [pickle.loads(pickle.dumps(world)), world.copy()]:
        assert twin.populations(20) == world.copy().populations(20)
    with pytest.raises(InputError, match="under noise"):
        world.identify()


def test_a_world_on_the_plane_has_a_history_of_all_that_it_covers():
    world = World.open("glider")
    frames = world.history(8, every=4)
    same(frames, [np.pad(GLIDER, (at, 2 - at)) for at in range(3)])
    assert (world.generation, world.populations(3, every=2), world.generation) == (8, [5, 5, 5], 11)


def test_the_rule_and_the_generation_can_be_set():
    cells = noise((9, 8))
    world = World.from_array(cells)
    for rule in ["B013/S2", "345/2/4"]:
        world.rule = rule
        world.advance(3)
        cells = history(cells, rule, 3)[-1]
        same(world.to_array(), cells)
    world.generation = 10**30
    with pytest.raises(InputError, match="no state"):
        world.rule = "Life"
    assert (world.rule, world.generation) == ("345/2/4:T8,9", 10**30)
    same(world.to_array(), cells)


def test_patterns_go_to_rle_and_are_found_in_any_form():
    for pattern in [Pattern.open("glider").moved(-7, 9), Pattern([(0, 0, 5), (3, -2, 1)])]:
        assert Pattern.parse(pattern.to_rle()) == pattern
    glider = Pattern.open("glider")
    later = World(glider)
    later.advance(1)
    world = World(glider | glider.turned().moved(10, 0) | later.pattern.moved(20, 0) | later.pattern.flipped("x").moved(30, 0))
    counts = [len(world.find(glider, orientations=turns, phases=phases)) for phases in (False, True) for turns in (False, True)]
    assert counts == [1, 2, 2, 4]
    with pytest.raises(InputError, match="no phases"):
        world.find(Pattern.open("r-pentomino"), phases=True)


def test_a_census_takes_a_root():
    found = census(range(3310086454, 3310086455), root="n_GcpqZ62YqD")
    assert found.objects == {"xp46_033y133zzzckgsxsgkczz0cc": 1, "xp2_7": 1, "xs6_696": 1}
    assert pickle.loads(pickle.dumps(found)) == found
