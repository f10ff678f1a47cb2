"""Arrays that are shared with other libraries on a GPU. Each test needs a card, and its library."""

import threading
from pathlib import Path

import numpy as np
import pytest
import scree

ANT = {"robots": [{"file": str(Path(__file__).parents[3] / "examples/robots/ant.xml")}]}

pytestmark = pytest.mark.skipif(
    not any(device.backend == "cuda" and device.usable for device in scree.devices()), reason="there is no GPU"
)


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.mark.parametrize("name", ["torch", "cupy", "jax.numpy"])
def test_the_state_is_taken_on_the_card_and_outlives_its_world(name, pile, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    library = pytest.importorskip(name)
    world = scree.World(pile, backend="cuda")
    world.step(20)
    expected, shared = world.state(), world.device_state()
    taken = {field: library.from_dlpack(getattr(shared, field)) for field in ("id", "position", "orientation")}
    world.step(20)
    del world, shared
    for field, array in taken.items():
        assert array.__dlpack_device__()[0] == 2
        assert array.tolist() == getattr(expected, field).tolist()


def test_a_loop_that_stays_on_the_card_has_the_cpus_bits(torch):
    controls = np.random.default_rng(1).uniform(-1, 1, (30, 64, 8)).astype(np.float32)
    on_cpu, on_card = scree.Worlds(ANT, 64, backend="cpu"), scree.Worlds(ANT, 64, backend="cuda")
    twin, ant = on_cpu.robot(), on_card.robot()
    resets = 0
    with torch.cuda.stream(torch.cuda.Stream()):
        positions = torch.empty(ant.shape("positions"), device="cuda")
        for expected, given in zip(controls, torch.from_numpy(controls).cuda(), strict=True):
            torch.cuda._sleep(1_000_000)  # so that scree must wait for the clone
            ant.set("controls", given.clone())
            on_card.step()
            ant.get("positions", out=positions)
            twin.set("controls", expected)
            on_cpu.step()
            assert positions.tolist() == twin.get("positions").tolist()
            ant.reset(mask=positions[:, 7] > 0.05)
            turned = twin.get("positions")[:, 7] > 0.05
            twin.reset(mask=turned)
            resets += turned.sum()
    assert 0 < resets < 15 * 64


def test_a_wrong_array_on_the_card_is_refused_and_changes_nothing(torch):
    ant = scree.Worlds(ANT, 4, backend="cuda").robot()
    ones = torch.ones(4, 8, device="cuda")
    for wrong, cause in [(ones / 0, "out of range"), (ones.double(), "float32"), (ones.T.contiguous().T, "contiguous")]:
        with pytest.raises(scree.InputError, match=cause):
            ant.set("controls", wrong)
    assert not ant.get("controls").any()
    with pytest.raises(scree.InputError, match="another device"):
        scree.Worlds(ANT, 4, backend="cpu").robot().set("controls", ones)


def test_worlds_step_side_by_side_in_threads(pile):
    pile["fills"][0] |= {"count": [12, 12, 6], "material": {"restitution": 0.6}}
    worlds = [scree.World(pile, backend=backend) for backend in ("cpu", "cuda", "cuda", "cuda")]
    threads = [threading.Thread(target=world.step, args=(45,)) for world in worlds]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    for world in worlds:
        assert world.steps_done == 45
        assert np.array_equal(world.state().position, worlds[0].state().position)
