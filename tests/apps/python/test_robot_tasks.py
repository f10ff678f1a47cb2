"""Whole tasks, at the default settings."""

import os
import re
import subprocess

import numpy as np
import pytest
import scree

FLOOR = {"type": "static", "shape": {"type": "plane"}}


def world_of(folder, text, bodies=(), **settings):
    (folder / "robot.xml").write_text(f'<mujoco><compiler angle="radian"/>{text}</mujoco>')
    return scree.World({"settings": settings, "bodies": list(bodies), "robots": [{"file": str(folder / "robot.xml")}]})


@pytest.mark.parametrize("mass", [0.002, 0.05])
def test_a_light_cube_stays_put_in_a_grasp_that_swings(tmp_path, mass):
    fingers = "".join(
        f"""<body pos="0.5 {0.025 * side} 0"><joint name="f{side}" type="slide" axis="0 {-side} 0"/>
            <geom type="box" size="0.01 0.005 0.01" mass="0.015"/></body>"""
        for side in (1, -1)
    )
    text = f"""<worldbody><body><joint name="swing"/><geom size="0.05"/>{fingers}</body></worldbody>
        <equality><joint joint1="f1" joint2="f-1"/></equality>
        <actuator><position joint="swing" kp="2000" kv="100"/><motor joint="f1" gear="40"/></actuator>"""
    cube = {"name": "cube", "shape": {"type": "box", "half_extents": [0.02] * 3}, "position": [0.5, 0, 0], "mass": mass}
    world = world_of(tmp_path, text, [cube])
    robot = world.robot()
    robot.set("controls", [0, 1])
    world.step(2)
    for step in range(330):
        robot.set("controls", [0.75 * (1 - np.cos(step * np.pi / 60)), 1])
        world.step()
    angle = robot.get("positions")[0]
    held = [0.5 * np.cos(angle), 0.5 * np.sin(angle), 0]
    assert world.body("cube").position == pytest.approx(held, abs=3e-4)


def test_a_robot_stands_still_on_a_sole_that_is_a_slight_dome(tmp_path):
    x, y = np.random.default_rng(1).uniform(-1, 1, (2, 60)) * [[0.1], [0.06]]
    x, y = np.r_[x, 0.1, 0.1, -0.1, -0.1], np.r_[y, 0.06, -0.06, 0.06, -0.06]
    points = np.r_[np.c_[x, y, 0.04 * (x * x + y * y)], [[0, 0, 0.1]]]
    text = f"""<asset><mesh name="foot" vertex="{" ".join(map(str, points.ravel()))}"/></asset>
        <worldbody><body><freejoint/><geom type="mesh" mesh="foot"/>
        <body pos="0.02 0.01 0.1"><joint axis="0 1 0" stiffness="3000" damping="200"/>
        <geom size="0.1" pos="0 0 0.5" mass="40"/>
        </body></body></worldbody>"""
    world = world_of(tmp_path, text, [FLOOR], sleep=False)
    world.step(240)
    settled = world.robot().get("positions")
    world.step(240)
    assert world.robot().get("positions") == pytest.approx(settled, abs=1e-5)


def test_contact_forces_stay_right_in_each_step_as_a_robot_falls_asleep(tmp_path):
    box = '<geom type="box" size="0.1 0.1 0.1" mass="4"/>'
    text = (
        f'<worldbody><body pos="0 0 0.1"><freejoint/>{box}<body pos="0.3 0 0"><joint/>{box}</body></body></worldbody>'
    )
    world = world_of(tmp_path, text, [FLOOR])
    for _ in range(120):
        world.step()
        assert world.robot().get("contact_forces")[:, 2].sum() == pytest.approx(8 * 9.81, rel=0.01)
    assert world.summary().sleeping == 2


def test_a_spring_on_a_slender_link_keeps_its_energy(tmp_path):
    rod = '<geom type="capsule" fromto="0 0 0 0.3 0 0" size="0.005" mass="0.4"/>'
    world = world_of(tmp_path, f'<worldbody><body><joint stiffness="20"/>{rod}</body></worldbody>')
    robot = world.robot()
    robot.reset([0.3])
    world.step(120)
    swing = [(world.step(), robot.get("positions")[0])[1] for _ in range(60)]
    assert max(swing) == pytest.approx(0.3, rel=0.02)


def test_a_spinning_ball_has_the_larger_torsional_friction(tmp_path):
    text = """<worldbody><geom type="plane" size="1 1 1" friction="1 0.005"/><body pos="0 0 0.1"><freejoint/>
        <geom size="0.1" condim="4" friction="1 0.002"/></body></worldbody>"""
    world = world_of(tmp_path, text)
    world.robot().set("velocities", [0, 0, 0, 0, 0, 10])
    world.step(30)
    assert world.robot().get("velocities")[5] == pytest.approx(10 - 0.5 * 0.005 * 9.81 / (0.4 * 0.1**2), rel=0.02)


def test_bodies_with_no_shape_do_not_draw_the_camera_away(tmp_path, command, capfd):
    text = '<worldbody><body><joint axis="1 0 0"/><joint axis="0 1 0"/><geom size="0.1"/></body></worldbody>'
    world_of(tmp_path, text)
    command(None, tmp_path / "robot.xml", "--steps=1", "--out", tmp_path / "dump")
    subprocess.run([os.environ["SCREE_PROGRAM"], "render", tmp_path / "dump", "--out", tmp_path / "a.png"], check=True)
    camera = re.search(r"--camera (\S+)", "".join(capfd.readouterr()))[1]
    assert 0.2 < np.linalg.norm([float(word) for word in camera.split(",")]) < 2
