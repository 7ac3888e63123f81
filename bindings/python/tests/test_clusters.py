"""Pickles, and work on a Dask cluster of two processes."""

import copy
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from dask.distributed import Client, LocalCluster
from PIL import Image
from plain import noise, same, step

import vastlife
from vastlife import Census, InputError, Pattern, World

ROOT = Path(__file__).parents[3]
STORED = ROOT / "tests/stored"


@pytest.fixture(scope="module")
def client():
    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster, Client(cluster) as client:
        yield client


@pytest.mark.parametrize("twin_of", [lambda world: pickle.loads(pickle.dumps(world)), copy.copy, copy.deepcopy])
@pytest.mark.parametrize("rule", ["B013/S2:K31*,20", "LifeHistory:P31,20", "WireWorld:T31,20", "345/2/4"])
def test_a_twin_is_the_same_world_and_goes_its_own_way(twin_of, rule):
    world = World.soup(5, rule=rule, size=(31, 20), engine="reference")
    world.advance(3)
    twin = twin_of(world)
    twin.advance(4)
    assert (world.generation, twin.generation, twin.engine, twin.seed) == (3, 7, "reference", 5)
    world.advance(4)
    assert twin.to_rle() == world.to_rle()


def test_what_calls_give_pickles_too():
    cells = Pattern.from_array(noise((9, 9), 256)).moved(10**30, -5)
    for value in [cells, Pattern(), World.open("glider").identify(), vastlife.census(5, seed=1)]:
        assert pickle.loads(pickle.dumps(value)) == value


def test_version_1_pickles_load():
    world, glider, census = pickle.loads((STORED / "python-1.pickle").read_bytes())
    assert (world.to_rle(), world.seed, world.engine) == ((STORED / "soup-1970.rle").read_text(), 1970, "reference")
    assert glider == Pattern.parse("bo$2bo$3o!") and census == Census.open(STORED / "census-1.json")


def test_released_pickles_load():
    spill, array, glider, census = pickle.loads((STORED / "python-0.1.0.pickle").read_bytes())
    fresh = World.soup(3, 0.05, size=(48, 32), rule=STORED / "Spill.rule", engine="reference")
    fresh.advance(7)
    assert (spill.to_rle(), spill.seed, spill.generation) == (fresh.to_rle(), 3, 7)
    spill.advance(5)
    fresh.advance(5)
    assert spill.to_rle() == fresh.to_rle()
    same(array.to_array(), np.eye(4, 6))
    assert glider == Pattern.open("glider") and census == Census.open(STORED / "census-0.1.0.json")


def test_a_census_is_that_of_the_command_line(tmp_path):
    stored = Census.open(STORED / "census-1.json")
    assert vastlife.census(20, seed=1) == stored
    assert (stored.soups, stored.name_of("xs4_33"), stored.name_of("xs4_"), stored.seed_of("xs4_")) == (
        20,
        "block",
        None,
        None,
    )
    seed, generations = stored.longest_lived[0]
    assert World.soup(seed, size=16, topology="infinite").identify().generation == generations
    assert "xs6_696" in World.soup(stored.seed_of("xs6_696"), size=16, topology="infinite").identify().objects
    stored.save(tmp_path / "a.json")
    assert Census.open(tmp_path / "a.json") == stored
    with pytest.raises(InputError, match="overlap"):
        Census.merge([stored, vastlife.census(range(19, 22), seed=1)])


def test_worlds_go_to_workers_and_come_back(client):
    def later(world):
        world.advance(7)
        return world, os.getpid()

    cells = noise((33, 31))
    jobs = [client.submit(later, World.from_array(cells), workers=[name], pure=False) for name in client.nthreads()]
    worlds, processes = zip(*client.gather(jobs), strict=True)
    assert len({*processes, os.getpid()}) == 3
    for world in worlds:
        same(world.to_array(), step(cells, 7))
    assert isinstance(client.submit(World.parse, "nonsense").exception(), InputError)


def test_a_census_in_shares_is_the_whole_census(client):
    parts = client.map(vastlife.census, [range(first, first + 25) for first in range(0, 100, 25)], seed=3, threads=1)
    assert client.submit(Census.merge, parts).result() == vastlife.census(100, seed=3)


def test_the_example_plots_the_densities_that_numpy_reaches(tmp_path):
    example = [sys.executable, ROOT / "bindings/python/examples/density_sweep.py", "--out", tmp_path / "a.png"]
    options = "--workers 2 --side 31 --generations 20 --points 5 --soups 2".split()
    printed = subprocess.run(example + options, check=True, capture_output=True, text=True).stdout
    rows = np.loadtxt(printed.splitlines(), delimiter=",", skiprows=1)
    soups = [[World.soup(seed, density, size=31).to_array() for seed in [0, 1]] for density in np.linspace(0, 1, 5)]
    np.testing.assert_allclose(rows[:, 1], [np.mean([step(soup, 20) for soup in row]) for row in soups], rtol=1e-5)
    assert rows[2, 1] > 0 and Image.open(tmp_path / "a.png").size == (770, 440)
