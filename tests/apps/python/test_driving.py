import numpy as np
import pytest
import scree
from pytest import approx


@pytest.fixture
def world(weightless):
    return scree.World(weightless)


def test_forces_act_for_one_step_and_impulses_at_once(world):
    world.apply_forces(["ball", "ball"], [[200, 0, 0], [0, 400, 0]], torque=[0, 0, 10])
    world.step(2)
    assert world.body("ball").velocity == approx((1, 2, 0)) and world.body(1).angular_velocity == approx((0, 0, 1))
    world.apply_impulses(1, [-2, -4, 0], angular_impulse=[0, 0, -0.2])
    assert world.body(1).velocity + world.body(1).angular_velocity == approx([0] * 6, abs=1e-5)
    world.apply_impulses(1, [0, 0, 2], point=np.add(world.body(1).centre, [0, 0.1, 0]))
    assert world.body(1).velocity + world.body(1).angular_velocity == approx([0, 0, 1, 1, 0, 0], abs=1e-4)


def test_any_layout_and_type_of_array_gives_the_same_bits(weightless):
    def pushed(ids, forces):
        world = scree.World(weightless)
        world.apply_forces(ids, forces)
        world.step()
        return world.state().hash()

    forces = np.array([[1, 2, 3], [4, 5, 6]])
    frozen = forces.astype(np.float64)
    frozen.flags.writeable = False
    unaligned = np.frombuffer(b"\0" + frozen.tobytes(), offset=1).reshape(2, 3)
    expected = pushed([1, 2], forces.tolist())
    assert expected != pushed([], [])
    for given in [
        forces,
        forces.astype(np.float32),
        forces.astype(">f8"),
        np.asfortranarray(frozen),
        frozen,
        unaligned,
    ]:
        assert pushed(np.array([1, 9, 2])[::2], given) == expected
    for ids in [range(1, 3), np.array([1, 2], np.uint8), np.array([1.0, 2.0]), ("ball", "crate")]:
        assert pushed(ids, forces) == expected
    assert pushed([2, 1], frozen[::-1]) == expected


@pytest.mark.parametrize(
    "ids, forces, message",
    [
        ([1, -1], [1, 0, 0], r"bodies\[1\]: -1 is not a whole number from 0 to 4294967295"),
        (np.array([1, 2**32 + 1]), [1, 0, 0], "4294967297 is not a whole number"),
        ([1, 2**70], [1, 0, 0], "bodies: expected whole numbers"),
        ([1, 1.5], [1, 0, 0], "1.5 is not a whole number"),
        ([1, 99], [1, 0, 0], "there is no body 99"),
        (["ball", "bell"], [1, 0, 0], "there is no body named 'bell'"),
        (np.array([False, True]), [1, 0, 0], "flatnonzero"),
        (None, [1, 0, 0], "expected whole numbers"),
        ([1, 2], np.ones((3, 3)), "bodies has 2, force has 3"),
        ([[1], [2]], np.ones((2, 3)), "bodies has 2 × 1, force has 2"),
        ([1, 2], np.ones((3, 2)), r"force: expected the shape \(3,\) or \(n, 3\), not \(3, 2\)"),
        ([1, 2], 5, r"force: expected the shape"),
        ([1, 2], [[1, 0, 0], [1, 0]], "force: it cannot be read as an array"),
        ([1, 2], np.ones((2, 3), complex), "force: expected numbers, not an array of complex128"),
        ([1, 2], [[1, 0, 0], [np.nan, 0, 0]], r"loads\[1\]"),
    ],
)
def test_a_refused_batch_changes_nothing(world, ids, forces, message):
    with pytest.raises(scree.InputError, match=message):
        world.apply_forces(ids, forces)
    world.step()
    assert world.body("ball").velocity == (0, 0, 0)


@pytest.mark.parametrize("body", [-1, 2**32 + 1, 2**64 + 1, 1.5, True, None, [1]])
def test_a_single_id_never_wraps(world, body):
    with pytest.raises(scree.InputError, match="body: expected a whole number from 0 to 4294967295"):
        world.body(body)


def test_poses_velocities_and_types(world):
    world.set_poses([1, 2], [[0, 0, 7], [0, 5, 7]], [0, 0, 1, 0])
    world.set_velocities([1, 2], [[1, 0, 0], [2, 0, 0]], [0, 0, 3])
    world.set_type("ball", "kinematic")
    state = world.state()
    assert state.position[1:3].tolist() == [[0, 0, 7], [0, 5, 7]] and state.orientation[2].tolist() == [0, 0, 1, 0]
    assert state.velocity[1:3, 0].tolist() == [1, 2] and state.angular_velocity[1:3, 2].tolist() == [3, 3]
    assert world.body(1).type == "kinematic"


GOOD, NAN = [1, 1, 1], [0, np.nan, 0]


@pytest.mark.parametrize("many", [False, True])
@pytest.mark.parametrize(
    ("name", "arguments", "keywords", "message"),
    [
        ("set_poses", [[3, 9], GOOD], {}, "no body 9"),
        ("set_poses", [[3, 2], [GOOD, [0, 1e30, 0]]], {}, r'body 2 \("crate"\): pose.position\[1\]'),
        ("set_poses", [[1, 2], GOOD, [[0, 0, 0, 1], [0, 0, 0, 0]]], {}, "must not be zero"),
        ("set_velocities", [[3, 0], GOOD], {}, "floor"),
        ("set_velocities", [[1, 2], [GOOD, NAN]], {}, "nan"),
        ("set_motors", [[0, 7]], {"velocity": 5}, "no joint 7"),
        ("set_motors", [[0, 1]], {"velocity": 5}, r"joints\[1\]"),
        ("set_motors", [[0, 0]], {"velocity": 5, "max_effort": [9, -1]}, "max_effort"),
        ("clear_motors", [[0, 7]], {}, "no joint 7"),
        ("remove_bodies", [[1, 9]], {}, "no body 9"),
        ("remove_bodies", [[1, 2, 1]], {}, "listed twice"),
        ("apply_forces", [[1, 9], GOOD], {}, "no body 9"),
        ("apply_impulses", [[1, 2], [GOOD, NAN]], {}, "nan"),
        ("set_targets", [[3, 1], GOOD], {}, "only a kinematic body"),
    ],
)
def test_one_bad_row_changes_nothing(weightless, many, name, arguments, keywords, message):
    weightless["bodies"][3]["path"] = {"keyframes": [{"time": 1, "position": [8, 3, 5]}]}
    weightless["joints"] = [
        {"type": "hinge", "a": "ball", "axis": [0, 0, 1], "motor": {"velocity": 1}},
        {"type": "ball", "a": "crate"},
    ]
    refused, untouched = (scree.Worlds(weightless, 2) if many else scree.World(weightless) for _ in range(2))
    world = [1] * many
    with pytest.raises(scree.InputError, match=message):
        getattr(refused, name)(*world, *arguments, **keywords)
    refused.step(3)
    untouched.step(3)
    assert refused.state(*world).hash() == untouched.state(*world).hash()


def test_bodies_come_and_go(world):
    ids = world.add_bodies(["ball", "box"], position=[[0, 9, 9], [0, -9, 9]], material="rock", name=["p", "q"])
    lone = world.add_bodies("box", position=[9, 9, 9], type="static")
    assert ids.tolist() == [4, 5] and lone.shape == () and world.body(lone).type == "static"
    assert world.body("q").mass == approx(2000) and world.add_bodies("box", position=np.zeros((0, 3))).size == 0
    with pytest.raises(scree.InputError, match=r"bodies\[1\].scale"):
        world.add_bodies("box", scale=[1, 0])
    world.remove_bodies([1, ids[0]])
    assert world.state().id.tolist() == [0, 2, 3, 5, 6]


def test_a_blast(world):
    world.blast(position=[0, 0, 2], radius=2, impulse=2, speed=3, fades=False, mask=1)
    assert world.body("ball").velocity == approx((0, 0, 4)) and world.body("crate").velocity == (0, 0, 0)
    with pytest.raises(scree.InputError, match="radius: it is required"):
        world.blast(speed=1)
    with pytest.raises(scree.InputError, match="give an impulse, a speed or both"):
        world.blast(radius=1)


def test_targets(world):
    world.set_targets("lift", [8, 1, 5], [0, 0, 0.1, 1])
    world.step(3)
    assert world.body("lift").position == approx((8, 1, 5)) and world.body("lift").orientation[2] > 0.09


SINE = {"shift": [0.1, 0, 0], "turn": [0, 0.1, 0], "frequency": 3, "phase": 1, "duration": 0.3}
HOME = {"position": [8, 0, 5], "orientation": [0, 0, 0, 1]}
AWAY = {"position": [9, 1, 6], "orientation": [0, 0, 1, 1]}


@pytest.mark.parametrize(
    "path",
    [
        {"keyframes": [HOME | {"time": 0}, AWAY | {"time": 0.1}, HOME | {"time": 0.25}], "smooth": True, "loop": True},
        {"type": "parabola", "arrival": AWAY | {"time": 1}, "acceleration": [0, 0, -3]},
        {"target": AWAY | {"velocity": [1, 0, 0], "angular_velocity": [0, 1, 0]}, "frequency": 2},
        {"sines": [SINE]},
    ],
)
def test_a_path_is_written_as_in_a_scene(weightless, world, command, path):
    world.set_path("lift", path)
    foreseen = world.path_pose("lift", 0.2)
    world.step(20)
    assert world.body("lift").position == approx(foreseen.position) != HOME["position"]
    world.step(20)
    weightless["bodies"][3]["path"] = path
    assert world.state().hash() == command(weightless, "--steps=40")


def test_a_springs_target_moves_until_the_path_is_cleared(world):
    world.set_path("lift", {"target": {}, "frequency": 5})
    world.set_spring_target("lift", {"position": np.array([8, 0, 7])})
    world.step(3)
    world.clear_path("lift")
    speed = world.body("lift").velocity[2]
    world.step(50)
    assert speed > 1 and world.body("lift").velocity[2] == approx(speed)


@pytest.mark.parametrize(
    "path, message",
    [
        ({"keyframe": []}, "did you mean 'keyframes'"),
        ({"keyframes": [{"position": [0, 0, 0]}]}, r"path.keyframes\[0\].time: it is required"),
        ({"keyframes": [{"time": 1, "position": [0, 0]}]}, r"position: expected 3 numbers, not the shape \(2,\)"),
        ({"keyframes": {"time": 1}}, "expected a list"),
        ({"type": "spring"}, "path.target: it is required"),
        ({"target": {}, "loop": True}, "path.loop: a path of the type 'spring' does not take it"),
        ({"sines": [{"frequency": "3"}]}, "expected a number, not '3'"),
        (None, "path: expected a dict"),
    ],
)
def test_a_bad_path(world, path, message):
    with pytest.raises(scree.InputError, match=message):
        world.set_path("lift", path)


@pytest.mark.parametrize(
    "joint",
    [
        {"type": "ball", "b": "lift", "anchor": [1, 0, 4], "swing": 0.1, "axis": [1, 0, 0], "collide": True},
        {"type": "hinge", "axis": [0, 1, 0], "limits": [-0.1, 0.2], "motor": {"velocity": 2, "max_effort": 9}},
        {"type": "slider", "axis": [1, 0, 0], "motor": {"effort": 3}},
        {"type": "fixed", "b": "lift", "break_force": 1e4, "break_torque": 5},
        {"type": "distance", "anchor_b": [1, 0, 5], "motor": {"position": 1, "stiffness": 90, "damping": 4}},
        {"type": "spring", "anchor_b": [1, 0, 5], "length": 1, "stiffness": 50, "damping": 1},
    ],
)
def test_a_joint_is_written_as_in_a_scene(yard, command, joint):
    world = scree.World(yard)
    assert world.add_joint(a="ball", name="j", **joint) == world.find_joint("j") == 0
    world.set_joint("j", world.joint_settings("j"))
    world.step(30)
    assert world.state().hash() == command(yard | {"joints": [joint | {"a": "ball"}]}, "--steps=30")


def test_motors_in_bulk(world):
    world.set_poses("crate", [4, 0, 3])
    joints = [world.add_joint("slider", body, axis=[0, 1, 0]) for body in ["ball", "crate"]]
    world.set_motors(joints, velocity=[1, -2], max_effort=1e7)
    world.step(10)
    states = world.joint_states()
    assert states.id.tolist() == joints and states.status.tolist() == ["holding"] * 2
    assert states.velocity == approx([1, -2], abs=0.01) and states.position == approx([0.1, -0.2], abs=0.01)
    assert world.joint_settings(1)["motor"] == {"velocity": -2, "max_effort": 1e7}
    world.set_motors(0, effort=4)
    world.clear_motors(1)
    world.step()
    assert world.joint_states().effort == approx([4, 0]) and world.joint_settings(1)["motor"] is None
    with pytest.raises(scree.InputError, match="give one of velocity and effort"):
        world.set_motors(joints, velocity=1, effort=1)
    with pytest.raises(scree.InputError, match="a servo needs a stiffness"):
        world.set_motors(joints, position=1)
    with pytest.raises(scree.InputError, match="axis: it is required"):
        world.add_joint("hinge", "ball")
    world.remove_joint(0)
    world.remove_bodies("crate")
    world.step()
    assert world.joint_states().id.tolist() == [1] and world.joint_states().status.tolist() == ["orphaned"]


def test_sensors_and_events(yard):
    world = scree.World(yard)
    gate = world.add_sensor("box", [0, 0, 1.8], name="gate", scale=0.2, reports_stays=True)
    world.set_contact_events(min_impulse=1, mask=1)
    joint = world.add_joint("fixed", "ball", break_force=1)
    world.step(80)
    events = world.events()
    assert events.sensors.change[[0, 1, -1]].tolist() == ["enter", "stay", "exit"] and set(events.sensors.body) == {1}
    assert set(events.sensors.sensor) == {gate} and np.all(np.diff(events.sensors.step) == 1)
    assert events.contacts.b.tolist() == [2, 1] and events.contacts.change.tolist() == ["begin"] * 2
    assert events.contacts.point[1] == approx([0, 0, 0], abs=0.01) and events.contacts.impulse[1, 2] > 1
    assert events.joint_breaks.id.tolist() == [joint] and events.joint_breaks.status.tolist() == ["broken"]
    world.move_sensor("gate", [4, 0, 0.5])
    world.set_contact_events(False)
    world.step()
    assert world.bodies_in("gate").tolist() == [2] and world.events().contacts.change.tolist() == ["end"] * 2
    world.remove_sensor(gate)
    world.step()
    assert world.find_sensor("gate") is None and world.events().sensors.change.tolist() == ["exit"]
