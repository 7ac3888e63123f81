"""Moving, turning, combining and finding, beside NumPy."""

import numpy as np
import pytest
from plain import GLIDER, noise, same

from vastlife import InputError, Pattern, World

RULE = "//5"


@pytest.mark.parametrize("topology, shape", [("torus", (35, 35)), ("box", (34, 34)), ("infinite", (33, 70))])
def test_a_world_turns_and_flips_as_its_array_does(topology, shape):
    cells = np.pad(noise((shape[0] - 2, shape[1] - 3), 5), [(0, 2), (3, 0)])
    world = World.from_array(cells, rule=RULE, topology=topology)
    for quarters in [1, 2, -1, 7, 0]:
        world.turn(quarters)
        same(world.to_array(), cells := np.rot90(cells, -quarters))
    for axis, flip in [("x", np.fliplr), ("y", np.flipud)]:
        world.flip(axis)
        same(world.to_array(), cells := flip(cells))


def test_a_torus_wraps_what_is_moved_and_a_box_refuses_it():
    cells = noise((21, 37), 5)
    torus, box = (World.from_array(cells, rule=RULE, topology=topology) for topology in ["torus", "box"])
    torus.shift(-100, 8)
    same(torus.to_array(), np.roll(cells, (8, -100), axis=(0, 1)))
    for edit in [lambda: box.shift(1, 0), box.turn, lambda: box.combine(Pattern([(0, 0, 5)]))]:
        with pytest.raises(InputError):
            edit()
    box.crop((-18, -10, 0, 0))
    same(box.to_array(), np.pad(cells[:11, :19], [(0, 10), (0, 18)]))


@pytest.mark.parametrize("engine", ["cpu", "hashlife"])
def test_patterns_combine_as_arrays_do(engine):
    a, b = noise((40, 45), 5), np.pad(noise((33, 40), 3, seed=2), [(7, 0), (5, 0)])
    first, second = Pattern.from_array(a), Pattern.from_array(b[7:, 5:]).moved(5, 7)
    for how, found, wanted in [
        ("or", first | second, np.where(b, b, a)),
        ("and", first & second, np.where(b, a, 0)),
        ("xor", first ^ second, np.where((a > 0) & (b > 0), 0, a + b)),
        ("minus", first - second, np.where(b, 0, a)),
    ]:
        world = World(first, rule=RULE, engine=engine)
        world.combine(second, how)
        same(found.to_array((0, 0, 44, 39)), wanted)
        assert world.pattern == found != first


def test_a_pattern_keeps_its_corner_when_it_turns():
    glider = Pattern.parse("bo$2bo$3o!").moved(-7, 9)
    assert glider == Pattern([(-6, 9), (-5, 10), (-7, 11, 1), (-6, 11), (-5, 11)]) == Pattern(glider.cells())
    same(glider.turned().to_array((-7, 9, -5, 11)), np.rot90(GLIDER, -1))
    same(glider.flipped("y").to_array((-7, 9, -5, 11)), GLIDER[::-1])
    assert glider.cropped((-9, 0, -6, 10)).cells().tolist() == [[-6, 9, 1]]
    assert (glider.population, glider.bounds, bool(glider - glider)) == (5, (-7, 9, -5, 11), False)


@pytest.mark.parametrize("topology, edges", [("torus", "wrap"), ("box", "constant"), ("infinite", "constant")])
@pytest.mark.parametrize("sought, margin", [([[1]], 1), ([[0, 2], [1, 1]], 0), ([[1, 0, 2]], 0), ([[2], [1]], 1)])
def test_a_pattern_is_found_wherever_a_window_of_the_array_matches(topology, edges, sought, margin):
    cells, window = noise((67, 99), 3) * noise((67, 99), seed=2), np.pad(sought, margin)
    cells[0, 0] = cells[0, -1] = 1
    padded = np.pad(cells, [(margin, margin + len(sought) - 1), (margin, margin + len(sought[0]) - 1)], mode=edges)
    matches = (np.lib.stride_tricks.sliding_window_view(padded, window.shape) == window).all(axis=(2, 3))
    world = World.from_array(cells, rule=RULE, topology=topology)
    wanted = [(x + world.area[0], y + world.area[1]) for y, x in np.argwhere(matches)]
    assert wanted and world.find(Pattern.from_array(sought).moved(50, -3), margin) == wanted


def test_a_large_pattern_is_found_only_where_all_of_it_is():
    large = Pattern.from_array(np.pad(noise((70, 90)), 1, constant_values=1))
    world = World(large.moved(-41, 13) | large.moved(200, 13) | large.moved(7, 300))
    world.set_cell(280, 80, 1 - world.cell(280, 80))
    assert world.find(large) == [(-41, 13), (7, 300)]


def test_every_copy_is_replaced_even_across_an_edge():
    glider, block = Pattern.open("glider"), Pattern.open("block")
    world = World(glider.moved(9, 9) | glider | glider.turned().moved(-6, -6), size=21)
    assert world.replace(glider, block.moved(1, 0)) == 2
    assert (
        world.pattern == World(block.moved(10, 9) | block.moved(1, 0) | glider.turned().moved(-6, -6), size=21).pattern
    )
    assert (world.replace(block, Pattern()), world.replace(block, glider), world.population) == (2, 0, 5)
    with pytest.raises(InputError, match="empty pattern"):
        world.find(Pattern())
