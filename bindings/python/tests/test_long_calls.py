"""Ctrl+C, the GIL, progress and cancelling. No test here measures time: each endless call ends only if they work."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from plain import noise, same

import vastlife
from vastlife import CancelledError, InputError, LimitError, World

FOR_EVER = 10**15


@pytest.fixture(autouse=True)
def ctrl_c_is_heard():
    """Python ignores Ctrl+C if its parent did, as a script's background job does."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)


def restless(engine="cpu"):
    """A world that never settles, so that no engine can skip ahead."""
    return World.from_array(noise((61, 67)), rule="B2/S", engine=engine)


def press_ctrl_c(_=None):
    os.kill(os.getpid(), signal.SIGINT)


@pytest.mark.parametrize("engine", ["cpu", "reference", "auto"])
def test_ctrl_c_ends_a_run_and_leaves_the_world_whole(engine):
    world, again = restless(engine), restless()
    with pytest.raises(KeyboardInterrupt):
        # The timer's thread needs the GIL to run at all.
        threading.Timer(0.2, press_ctrl_c).start()
        world.advance(FOR_EVER)
    world.advance(3)
    again.advance(world.generation)
    same(world.to_array(), again.to_array())


@pytest.mark.parametrize(
    "call", [lambda **more: vastlife.census(FOR_EVER, 1, engine="cpu", **more), restless().identify]
)
def test_ctrl_c_ends_other_calls(call):
    with pytest.raises(KeyboardInterrupt):
        call(progress=press_ctrl_c)


def test_progress_rises_on_the_callers_thread():
    world, shares = restless(), []

    def report(share):
        shares.append((share, threading.get_ident()))
        if share > 0:
            world.cancel()

    with pytest.raises(CancelledError):
        world.advance(FOR_EVER, progress=report)
    assert 0 < shares[-1][0] <= world.generation / FOR_EVER * 1.001
    assert shares == sorted(shares) and shares[-1][1] == threading.get_ident()
    world.advance(2, progress=shares.append)
    assert shares[-1] == 1.0


def test_an_exception_in_progress_ends_the_call():
    world = restless()
    with pytest.raises(InputError, match="busy"):
        world.advance(FOR_EVER, progress=lambda _: world.population)
    assert world.population > 0


def test_a_time_limit_ends_a_run_and_leaves_a_search_undecided():
    world = restless()
    with pytest.raises(LimitError, match="time ran out"):
        world.advance(FOR_EVER, seconds=0.05)
    assert world.identify(FOR_EVER, seconds=0.05).fate == "undecided"


def test_another_thread_can_cancel():
    world, started = restless(), threading.Event()
    with ThreadPoolExecutor(1) as pool:
        run = pool.submit(world.advance, FOR_EVER, progress=lambda _: started.set())
        started.wait()
        world.cancel()
        assert isinstance(run.exception(), CancelledError)


def test_threads_take_turns_at_one_world():
    world, again = restless(), restless()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(world.advance, [500] * 8))
    again.advance(4000)
    assert (world.generation, world.pattern) == (4000, again.pattern)
