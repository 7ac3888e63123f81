"""Arrays in, steps, and arrays out."""

import numpy as np
import pytest
from plain import GLIDER, noise, same, step

import vastlife
from vastlife import InputError, LimitError, World

RULES = {
    "B3/S23": {},
    "HighLife": {"birth": (3, 6)},
    "345/2/5": {"birth": (2,), "survival": (3, 4, 5), "states": 5},
}


@pytest.mark.parametrize("shape", [(1, 1), (1, 37), (3, 2), (33, 31), (67, 129), (131, 65)])
@pytest.mark.parametrize("topology, edges", [("torus", "wrap"), ("box", "constant")])
@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("engine", ["cpu", "reference"])
def test_odd_sizes_step_as_numpy_does(shape, topology, edges, rule, engine):
    cells = noise(shape, RULES[rule].get("states", 2))
    world = World.from_array(cells, rule=rule, topology=topology, engine=engine)
    same(world.to_array(), cells)
    for generations in [1, 18]:
        world.advance(generations)
        cells = step(cells, generations, edges=edges, **RULES[rule])
        same(world.to_array(), cells)
    assert (world.generation, world.population, world.size) == (19, np.count_nonzero(cells), shape[::-1])
    assert world.density == pytest.approx(np.count_nonzero(cells) / cells.size)


@pytest.mark.parametrize("shape", [(35, 33), (67, 129)])
def test_the_gpu_steps_as_numpy_does(shape):
    cells = noise(shape)
    world = World.from_array(cells, engine="gpu", adapter=0, kernel="128x32,k4,u2,w2", skip=False)
    world.advance(9)
    same(world.to_array(), step(cells, 9))
    assert (world.engine, world.adapter) == ("gpu", vastlife.adapters()[0])


def test_a_range_rule_steps_as_numpy_does():
    cells = noise((45, 51))
    world = World.from_array(cells, rule="R2,C0,M0,S6..11,B7..9,NM")
    world.advance(5)
    same(world.to_array(), step(cells, 5, birth=range(7, 10), survival=range(6, 12), reach=2))


@pytest.mark.parametrize("engine", ["hashlife", "cpu", "auto"])
def test_the_plane_is_a_box_that_life_never_reaches_the_edge_of(engine):
    cells = noise((21, 35))
    world = World.from_array(cells, topology="infinite", engine=engine)
    world.advance(20)
    wanted = step(np.pad(cells, 20), 20, edges="constant")
    same(world.to_array((-20, -20, 54, 40)), wanted)
    left, top, right, bottom = world.area
    assert left < 0 < 34 <= right and world.size is None
    same(world.to_array(), wanted[top + 20 : bottom + 21, left + 20 : right + 21])


def test_every_kind_of_array_gives_the_same_world():
    cells = noise((133, 261))
    kinds = [cells.astype(kind) for kind in [bool, np.int8, ">u4", np.int64, np.float16, float]]
    for given in [*kinds, cells.tolist(), np.asfortranarray(cells), np.repeat(cells, 2, axis=1)[:, ::2]]:
        same(np.asarray(World.from_array(given)), cells)


def test_all_256_states_and_marks_go_in_and_out():
    for rule, states in [("//256", 256), ("LifeHistory", 7), ("WireWorld", 4)]:
        cells = noise((39, 45), states)
        world = World.from_array(cells, rule=rule)
        same(world.to_array(), cells)
        assert (world.states, world.cell(-22, -18)) == (states, cells[1, 0])


def test_a_patch_replaces_just_its_rectangle():
    cells, patch = noise((41, 37)), noise((5, 34), seed=2)
    world = World.from_array(cells)
    world.set_array(-17, 3, patch)
    world.set_cell(18, 20)
    cells[23:28, 1:35], cells[40, 36] = patch, 1
    same(world.to_array(), cells)
    with pytest.raises(InputError, match="does not fit"):
        world.set_array(0, 0, patch)


def test_counts_are_exact_at_any_size():
    world = World.from_array(GLIDER, topology="infinite")
    world.advance(4e30)
    world.advance(np.int16(4))
    far = 10**30 + 1
    assert (world.generation, world.bounds) == (4 * far, (far, far, far + 2, far + 2))
    same(world.pattern.moved(-far, -far).to_array((0, 0, 2, 2)), GLIDER)


@pytest.mark.parametrize(
    "call, error, message",
    [
        (lambda: World.from_array([[0, 1], [2, 0]]), InputError, r"element \[1, 0\]: 2 is no state of B3/S23"),
        (lambda: World.from_array([[0, 256]]), InputError, r"element \[0, 1\]: 256 is no whole number"),
        (lambda: World.from_array([[0.5, np.nan]]), InputError, "0.5 is no whole number"),
        (lambda: World.from_array([0, 1]), InputError, "two dimensions"),
        (lambda: World.from_array([[0, 1], [0]]), InputError, "one length"),
        (lambda: World.from_array([["a"]]), InputError, "dtype"),
        (lambda: World.from_array(np.zeros((0, 3))), InputError, "no cells"),
        (lambda: World.from_array(GLIDER, rule="B9"), InputError, "B9"),
        (lambda: World.from_array(GLIDER, topology="donut"), InputError, "use one of torus"),
        (lambda: World.from_array(GLIDER, engine="hashlife"), InputError, "hashlife"),
        (lambda: World(adapter="no such card"), InputError, "no adapter matches"),
        (lambda: World(threads=0), InputError, "threads"),
        (lambda: World(size=(1, 2, 3)), InputError, "a size is"),
        (lambda: World(colour="red"), TypeError, "no option"),
        (lambda: World().advance(-1), InputError, "negative"),
        (lambda: World().advance(1.5), InputError, "no whole number"),
        (lambda: World().advance("1"), TypeError, "str"),
        (lambda: World().advance(10**400), LimitError, "limit"),
        (lambda: World().to_array((0, 0, 10**6, 10**6)), LimitError, "limit"),
        (lambda: World().to_array((5, 0, 4, 0)), InputError, "is empty"),
        (lambda: World.soup(1, size=30000, memory=1e6), LimitError, "out of memory"),
        (lambda: World.open("nowhere.rle"), InputError, "nowhere.rle"),
        (lambda: World.from_bytes(World.open("glider").to_bytes()[:-1]), InputError, "damaged"),
    ],
)
def test_what_is_wrong_is_said(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_lost_cells_are_warned_of():
    with pytest.warns(vastlife.LoadWarning, match="4 cells lie outside"):
        assert World.from_array(GLIDER, size=2).population == 1


def test_a_soup_has_its_seed_and_symmetry():
    world = World.soup(size=(33, 20), symmetry="D4")
    cells = world.to_array()
    same(cells[::-1, ::-1], cells)
    same(World.soup(world.seed, size=(33, 20), symmetry="D4", engine="reference").to_array(), cells)
    assert cells.any() and World().to_array().shape == (0, 0)


def test_fates_and_objects():
    glider, gun, ash = (World.open(name) for name in ["glider", "gosper-gun", "r-pentomino"])
    assert glider.identify() == vastlife.Identity(
        fate="spaceship",
        generation=0,
        period=4,
        displacement=(1, 1),
        speed="c/4 diagonal",
        apgcode="xq4_153",
        name="glider",
        objects={"xq4_153": 1},
    )
    assert (gun.identify(10_000).kind, ash.identify(100).fate, ash.census()) == ("gun", "undecided", None)
    ash.advance(1103)
    assert ash.census().most_common(2) == [("xs4_33", 8), ("xq4_153", 6)] and "acorn" in vastlife.patterns()


@pytest.mark.parametrize(
    ("rule", "birth", "survival"), [("B0123/S01238", (0, 1, 2, 3), (0, 1, 2, 3, 8)), ("B013/S2", (0, 1, 3), (2,))]
)
def test_arrays_hold_the_true_cells_under_b0(rule, birth, survival):
    cells = noise((9, 12))
    world = World.from_array(cells, rule=rule)
    for _ in range(4):
        same(world.to_array(), cells)
        assert world.population == cells.sum()
        cells[0, 0] ^= 1
        world.set_cell(-6, -4, int(cells[0, 0]))
        assert world.cell(-6, -4) == cells[0, 0]
        cells = step(cells, birth=birth, survival=survival)
        world.advance(1)


def test_a_masked_cell_is_refused_and_a_channel_is_no_dimension():
    cells = noise((4, 5))
    with pytest.raises(InputError, match="masked"):
        World.from_array(np.ma.masked_equal(cells, 1))
    same(World.from_array(cells[:, :, None]).to_array(), cells)
