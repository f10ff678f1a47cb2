import subprocess
import sys
import warnings
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import scree
from gymnasium.utils.env_checker import check_env

EXAMPLES = Path(__file__).parents[3] / "examples/robots"


def worlds_of(name, count, **keys):
    return scree.Worlds({"robots": [{"file": str(EXAMPLES / name), **keys}]}, count)


def test_a_robot_describes_itself():
    robot = worlds_of("ant.xml", 3).robot()
    assert robot.joint("root") == scree.RobotJoint("root", "free", slice(0, 7), slice(0, 6), None)
    assert robot.joint("front_left_knee").limits == pytest.approx(np.radians([-25, 25]))
    assert robot.actuators[:2] == ["front_left_hip", "front_left_knee"]
    assert robot.shape("link_poses") == (3, 9, 7)
    assert np.array_equal(robot.control_range, [[-1, 1]] * 8)
    with pytest.raises(scree.InputError, match="front_left_knee"):
        robot.joint("front_left_kne")


def test_the_feet_bear_each_worlds_own_weight_awake_and_asleep():
    worlds = worlds_of("ant.xml", 3)
    robot = worlds.robot()
    robot.set("mass_scales", [[1], [2], [0.5]])
    worlds.step(120)
    weights = robot.get("contact_forces").sum(axis=1)[:, 2]
    assert weights / weights[0] == pytest.approx([1, 2, 0.5], rel=0.01)
    worlds.step(600)
    assert worlds.summary(0).sleeping == 9
    assert robot.get("contact_forces").sum(axis=1)[:, 2] == pytest.approx(weights, rel=0.01)
    robot.set("controls", -1, [True, False, False])
    worlds.step(10)
    assert list(np.abs(robot.get("positions")[:, 7]) > 0.1) == [True, False, False]


def test_friction_and_gains_differ_by_world():
    worlds = worlds_of("ant.xml", 2)
    robot = worlds.robot()
    worlds.step(60)
    robot.set("friction_scales", [[0], [1]])
    robot.set("velocities", np.eye(14)[0])
    worlds.step(60)
    assert robot.get("velocities")[:, 0] == pytest.approx([1, 0], abs=0.02)

    worlds = worlds_of("arm.xml", 2)
    robot = worlds.robot()
    robot.reset(robot.keyframes["ready"])
    robot.set("gain_scales", [[1], [2]])
    worlds.step(90)
    sag = (robot.get("positions") - robot.keyframes["ready"].positions)[:, 1]
    assert sag[0] == pytest.approx(2 * sag[1], rel=0.03)


def test_a_urdf_takes_servos_and_its_mimic_joints_follow(tmp_path):
    finger = """<link name="{0}"><collision><geometry><box size="0.02 0.02 0.1"/></geometry></collision></link>
        <joint name="{0}" type="prismatic"><parent link="palm"/><child link="{0}"/>
        <limit lower="-0.1" upper="0.1" effort="20" velocity="1"/>{1}</joint>"""
    fingers = finger.format("left", "") + finger.format("right", '<mimic joint="left" multiplier="-2" offset="0.01"/>')
    (tmp_path / "hand.urdf").write_text(f'<robot name="hand"><link name="palm"/>{fingers}</robot>')
    keys = {"file": str(tmp_path / "hand.urdf"), "servo": {"stiffness": 100, "damping": 10}}
    world = scree.World({"robots": [keys | {"joint_positions": {"left": 0.02}}]})
    robot = world.robot()
    world.step(30)
    assert robot.actuators == ["left"]
    assert robot.get("positions") == pytest.approx([0.02, -0.03], abs=1e-5)
    robot.set("controls", [-0.03])
    world.step(120)
    assert robot.get("positions") == pytest.approx([-0.03, 0.07], abs=1e-4)


class OnlyDlpack:
    """As another library's array."""

    def __init__(self, array, device=(1, 0)):
        self.shape, self.dtype, self.array, self.device = array.shape, array.dtype, array, device

    def __dlpack__(self, **keys):
        return self.array.__dlpack__(**keys)

    def __dlpack_device__(self):
        return self.device


def test_arrays_pass_by_dlpack_and_bad_ones_are_refused():
    robot = worlds_of("cart_pole.xml", 2).robot()
    given, out = np.array([[0.5, 0.1], [1, 0.2]], np.float32), np.zeros((2, 2), np.float32)
    robot.reset(OnlyDlpack(given), mask=OnlyDlpack(np.array([False, True])))
    robot.get("positions", OnlyDlpack(out))
    assert out == pytest.approx(given * [[0], [1]], abs=1e-6)
    for call, message in [
        (lambda: robot.set("positions", OnlyDlpack(given, (2, 7))), "on another device"),
        (lambda: robot.set("positions", np.zeros(3)), r"expected the shape \(2, 2\)"),
        (lambda: robot.set("controls", 0, [0, 1]), "mask: expected booleans"),
        (lambda: robot.set("mass_scales", 0), r"world 0: mass_scales\[0\]"),
        (lambda: robot.get("positions", np.zeros((2, 2))), "of float32"),
        (lambda: robot.get("positions", np.zeros((2, 4), np.float32)[:, ::2]), "contiguous"),
        (lambda: robot.get("position"), "positions"),
    ]:
        with pytest.raises(scree.InputError, match=message):
            call()


def test_the_example_passes_gymnasiums_checks_and_its_vector_does_as_single_ones(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    from cart_pole_env import ID

    with warnings.catch_warnings(action="error"):
        check_env(gymnasium.make(ID).unwrapped)
        vector = gymnasium.wrappers.vector.RecordEpisodeStatistics(gymnasium.make_vec(ID, 1))
        singles = gymnasium.make_vec(ID, 1, vectorization_mode="sync")
    assert np.array_equal(vector.reset(seed=3)[0], singles.reset(seed=3)[0])
    episodes = 0
    for actions in np.random.default_rng(0).uniform(-1, 1, (200, 1, 1)).astype(np.float32):
        *found, info = vector.step(actions)
        assert found[0] in vector.observation_space
        assert all(map(np.array_equal, found, singles.step(actions)))
        episodes += "episode" in info
    assert episodes > 1


def test_the_example_learns():
    lines = subprocess.check_output([sys.executable, "-B", EXAMPLES / "learn_cart_pole.py"], text=True).splitlines()
    assert int(lines[0].split()[-2]) < 100
    assert lines[-1].startswith("All 256 poles stay up")
