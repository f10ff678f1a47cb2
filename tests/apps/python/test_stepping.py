import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scree

FOR_EVER = 10**12


@pytest.fixture
def watched(pile):
    """It has an event in every step."""
    sensor = {"shape": {"type": "sphere", "radius": 0.1}, "sees_static": True, "reports_stays": True}
    return pile | {"sensors": [sensor]}


def rows_of(table):
    return list(zip(*(column.tolist() for column in vars(table).values()), strict=True))


def step_until_interrupted(simulation):
    """The other thread reads the world during the step, which it can only if that leaves it the GIL."""

    def interrupt():
        while np.min(simulation.steps_done) < 50:
            pass
        os.kill(os.getpid(), signal.SIGINT)

    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    try:
        with pytest.raises(KeyboardInterrupt):
            threading.Thread(target=interrupt, daemon=True).start()
            simulation.step(FOR_EVER)
    finally:
        signal.signal(signal.SIGINT, earlier)


@pytest.mark.parametrize("make", [scree.World, lambda scene: scree.Worlds(scene, 1)], ids=["World", "Worlds"])
def test_ctrl_c_leaves_a_whole_step_and_all_the_events(watched, make):
    simulation = make(watched)
    step_until_interrupted(simulation)
    alone, contacts, sensors = scree.World(watched), [], []
    for _ in range(np.min(simulation.steps_done)):
        alone.step()
        contacts += rows_of(alone.events().contacts)
        sensors += rows_of(alone.events().sensors)
    assert len(contacts) > 5 and rows_of(simulation.events().contacts) == contacts
    assert len(sensors) >= 50 and rows_of(simulation.events().sensors) == sensors
    simulation.step(0)
    assert len(simulation.events().sensors) == 0
    simulation.step(3)
    alone.step(3)
    state = simulation.state() if make is scree.World else simulation.state(0)
    assert state.hash() == alone.state().hash()


def test_python_runs_during_a_single_step():
    balls = {"type": "grid", "shape": {"type": "sphere", "radius": 0.5}, "count": [20, 20, 20], "spacing": 0.99}
    world = scree.World({"fills": [balls]}, threads=1)
    stepping, seen = [False], threading.Event()

    def step():
        for _ in range(200):
            stepping[0] = True
            world.step()
            stepping[0] = False
            if seen.is_set():
                return

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so the GIL changes hands only where it is given up
    try:
        thread = threading.Thread(target=step)
        thread.start()
        while thread.is_alive() and not stepping[0]:
            thread.join(0.001)
        was_stepping = stepping[0]
        seen.set()
        thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert was_stepping


def test_threads_take_turns_with_one_world(pile, command):
    world = scree.World(pile, threads=1)

    def work(_):
        for _ in range(10):
            world.step(2)
            assert len(world.state()) == 37 and world.cast([0, 0, 9], [0, 0, -1]).hit
            world.apply_forces(range(37), [0, 0, 0])
            world.events()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert world.state().hash() == command(pile, "--steps=80")


def run_python(text):
    return subprocess.run([sys.executable, "-B", "-c", text], capture_output=True, text=True, timeout=300)


def test_python_exits_cleanly_while_a_daemon_thread_steps(pile):
    result = run_python(f"""
import scree, threading, time
class Lingering:
    def __del__(self, sleep=time.sleep): sleep(0.3)
world, lingering = scree.World({pile}, threads=1), Lingering()
threading.Thread(target=world.step, args=[{FOR_EVER}], daemon=True).start()
while world.steps_done < 20: pass
""")
    assert (result.returncode, result.stderr) == (0, "")


def test_a_forked_child_steps_on_threads_of_its_own(pile):
    pile["fills"][0]["count"] = [15, 15, 10]
    result = run_python(f"""
import multiprocessing, scree
def final_hash(_):
    world = scree.World({pile}, backend="cpu", threads=2)
    world.step(3)
    return world.state().hash()
expected = final_hash(0)
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.map_async(final_hash, [0]).get(100) == [expected] == [final_hash(0)]
""")
    assert result.returncode == 0, result.stderr


def test_a_failed_step_keeps_the_steps_and_events_before_it(watched):
    world = scree.World(scree.Scene(watched, {"settings.max_pairs": 40}))
    with pytest.raises(scree.RunError, match="more than 40 pairs"):
        world.step(200)
    floor = world.events().sensors.body == 0
    assert world.steps_done > 5 and world.events().sensors.step[floor].tolist() == [*range(1, world.steps_done + 1)]


@pytest.mark.parametrize("count", [-1, 0.5, 10**16, "3"])
def test_a_bad_count(count):
    with pytest.raises(scree.InputError, match="count: expected a whole number"):
        scree.World({}).step(count)


def test_the_clock_runs_whole_steps_with_callbacks(weightless):
    world, seen = scree.World(weightless), []
    done = world.advance(
        0.035, before_step=lambda: world.apply_forces(1, [200, 0, 0]), after_step=lambda: seen.append(world.steps_done)
    )
    assert (done.steps, done.blend, done.dropped, seen) == (3, pytest.approx(0.5), 0, [1, 2, 3])
    assert world.body(1).velocity[0] == pytest.approx(3) and world.blended_state().time == pytest.approx(0.025)
    assert world.advance(1, max_steps=2).dropped == pytest.approx(0.98)
    with pytest.raises(ZeroDivisionError):
        world.advance(0.01, before_step=lambda: 1 / 0)
    with pytest.raises(scree.InputError, match="cannot step the world"):
        world.advance(0.01, before_step=world.step)
    world.step()
    assert world.steps_done == 6


def test_a_refused_advance_keeps_the_events(watched):
    world = scree.World(watched)
    world.step(20)
    events = rows_of(world.events().sensors)
    with pytest.raises(scree.InputError, match="elapsed"):
        world.advance(-1)
    assert len(events) >= 20 and rows_of(world.events().sensors) == events
    world.advance(1 / 60)
    assert set(world.events().sensors.step) == {21}
