import numpy as np
import pytest
import scree
from pytest import approx


def hashes(worlds):
    return [worlds.state(world).hash() for world in worlds.all]


def test_each_world_has_the_hash_of_the_command_and_resets_alone(pile, yard, command):
    worlds = scree.Worlds((scene for scene in [pile, scree.Scene(yard)]), copies=2)
    start = hashes(worlds)
    assert worlds.step(40) == [] and len(worlds) == 4 and 1 <= worlds.packs <= 4
    expected = [command(pile, "--steps=40")] * 2 + [command(yard, "--steps=40")] * 2
    assert hashes(worlds) == expected and set(worlds.events().contacts.world) == {0, 1}
    worlds.reset(np.array([True, False, False, True]))
    worlds.stop([1, 2])
    assert hashes(worlds) == [start[0], *expected[1:3], start[3]] and set(worlds.events().contacts.world) == {1}
    worlds.step(40)
    assert hashes(worlds) == expected and worlds.steps_done.tolist() == [40] * 4
    assert worlds.stopped.tolist() == [False, True, True, False] and worlds.failures() == []
    worlds.reset()
    assert hashes(worlds) == start and not worlds.stopped.any()


def test_a_world_that_fails_is_reported_and_the_rest_go_on(pile, command):
    worlds = scree.Worlds([pile, scree.Scene(pile, {"settings.max_pairs": 40}), pile])
    (failure,) = worlds.step(60)
    assert (failure.world, failure.body, failure.step) == (1, None, worlds.steps_done[1] + 1)
    assert str(failure).startswith(f"world 1, step {failure.step}: more than 40 pairs")
    assert hashes(worlds)[::2] == [command(pile, "--steps=60")] * 2
    assert worlds.step() == [] and worlds.failures() == [failure] and worlds.stopped.tolist() == [False, True, False]


def test_all_the_states_at_once(pile, yard):
    worlds = scree.Worlds([yard, pile], backend="cpu")
    worlds.step(20)
    states = worlds.states()
    assert states.starts.tolist() == [0, 4, 41] and len(states) == 41
    assert np.array_equal(states.position[4:], worlds.state(1).position)
    assert np.array_equal(np.from_dlpack(worlds.device_state().velocity), states.velocity)
    assert set(worlds.contacts().world) == {0, 1} and set(worlds.contacts(0).b) == {2}
    assert (worlds.summary(1).bodies, worlds.info(0).kinematic_bodies, worlds.flows(0).removed) == (37, 1, ())
    assert worlds.profile().memory_bytes > 0


def test_every_change_does_what_it_does_to_a_lone_world(yard):
    yard["bodies"].append({"name": "spare", "shape": "box", "position": [0, 9, 9]})
    yard["bodies"].append({"name": "hand", "type": "kinematic", "shape": "box", "position": [0, -9, 9]})
    yard["joints"] = [{"name": "rail", "type": "slider", "a": "crate", "axis": [0, 1, 0]}]
    yard["sensors"] = [{"name": "eye", "shape": "box", "position": [50, 0, 9]}]
    changes = [
        ("set_poses", ["ball", [0, 1, 4], [0, 1, 0, 1]], {}),
        ("set_velocities", ["ball", [1, 0, 0], [0, 2, 0]], {}),
        ("apply_forces", [["ball", "spare"], [9, 0, 0], [0, 0, 1]], {"point": [0, 0, 0]}),
        ("apply_impulses", ["ball", [0, 1, 0], [1, 0, 0]], {"point": [0, 0, 4]}),
        ("blast", [], {"radius": 20, "speed": 2}),
        ("set_targets", ["hand", [0, -8, 9]], {}),
        ("set_path", ["lift", {"target": {"position": [8, 1, 5]}}], {}),
        ("set_spring_target", ["lift", {"position": [8, -1, 5]}], {}),
        ("set_joint", ["rail", {"motor": {"velocity": 1}}], {}),
        ("set_motors", ["rail"], {"velocity": -1}),
        ("clear_motors", ["rail"], {}),
        ("remove_bodies", ["spare"], {}),
        ("move_sensor", ["eye", [4, 0, 1]], {}),
    ]
    worlds, changed, untouched = scree.Worlds(yard, 2), scree.World(yard), scree.World(yard)
    for name, arguments, keywords in changes:
        getattr(worlds, name)(1, *arguments, **keywords)
        getattr(changed, name)(*arguments, **keywords)
        for simulation in [worlds, changed, untouched]:
            simulation.step(2)
        assert hashes(worlds) == [untouched.state().hash(), changed.state().hash()], name
    assert worlds.bodies_in(1, "eye").tolist() == [2] and worlds.events().sensors.world.tolist() == [1]
    assert worlds.joint_states().world.tolist() == [0, 1]
    assert worlds.joint_states(1).position == changed.joint_states().position != 0


def test_worlds_and_bodies_broadcast(weightless):
    weightless["bodies"][2] |= {"mass": 2, "position": [4, 0, 3]}
    worlds = scree.Worlds(weightless, 3)
    impulses = np.arange(18).reshape(3, 2, 3)
    worlds.apply_impulses(worlds.all[:, None], [["ball", "crate"]], impulses)
    assert worlds.states().velocity.reshape(3, 4, 3)[:, 1:3] == approx(impulses / 2)


def test_a_name_is_looked_up_in_each_world(yard, pile):
    worlds = scree.Worlds([yard, yard | {"bodies": yard["bodies"][::-1]}, pile])
    assert worlds.find_body(worlds.all, "ball").tolist() == [1, 2, -1]
    assert worlds.find_joint(0, "ball") == worlds.find_sensor(0, "ball") == -1
    worlds.set_poses([0, 1], "ball", [0, 0, 7])
    assert worlds.state(0).position[1, 2] == worlds.state(1).position[2, 2] == 7
    with pytest.raises(scree.InputError, match="world 2 has no body named 'ball'"):
        worlds.apply_forces(worlds.all, "ball", [1, 0, 0])


def test_a_bad_row_spares_the_other_worlds(yard, pile):
    worlds = scree.Worlds([yard, pile, yard])
    worlds.remove_bodies([0, 2], 2)
    before = hashes(worlds)
    with pytest.raises(scree.InputError, match="world 2, after step 0: .* has been removed"):
        worlds.remove_bodies(worlds.all, [1, 2, 2])
    with pytest.raises(scree.InputError, match="no world 3"):
        worlds.set_poses([0, 1, 3], 1, [5, 5, 5])
    assert hashes(worlds) == before and len(worlds.state(0)) == 3


def test_each_query_looks_at_its_own_world(yard):
    worlds = scree.Worlds(yard, 2)
    worlds.set_poses(1, "ball", [0, 0, 6])
    above, down, pebble = [0, 0, 10], [0, 0, -1], {"type": "sphere", "radius": 0.5}
    assert worlds.cast(worlds.all, above, down).distance == approx([6.5, 3.5])
    assert worlds.cast(worlds.all, above, down, ignored="ball").body.tolist() == [0, 0]
    assert worlds.any_hit(worlds.all, above, down, 5).tolist() == [False, True]
    assert worlds.sweep(worlds.all, pebble, above, down).distance == approx([6, 3], abs=1e-4)
    assert [ids.tolist() for ids in worlds.overlap(worlds.all, pebble, [0, 0, 6])] == [[], [1]]


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda yard: scree.Worlds([]), "world"),
        (lambda yard: scree.Worlds(yard, 0), "copies: expected a whole number from 1"),
        (lambda yard: scree.Worlds([yard, {"bodys": []}]), r"scenes\[1\]: .*bodys"),
        (lambda yard: scree.Worlds(yard, backend="reference"), "reference"),
        (lambda yard: scree.Worlds(yard, 2).state(-1), "world: expected a whole number"),
        (lambda yard: scree.Worlds(yard, 2).reset(2), "world 2"),
        (lambda yard: scree.Worlds(yard, 2).stop([True]), r"a mask must have the shape \(2,\)"),
        (lambda yard: scree.Worlds(yard, 2).apply_forces([0, 1], [1, 1, 1]), "worlds has 2, bodies has 3"),
    ],
)
def test_bad_input(yard, call, message):
    with pytest.raises(scree.InputError, match=message):
        call(yard)


def test_additions_do_what_they_do_to_a_lone_world_and_outlast_a_checkpoint(yard, tmp_path):
    worlds, alone = scree.Worlds(yard, copies=3), scree.World(yard)
    for target, which in ((worlds, [1]), (alone, [])):
        added = target.add_bodies(*which, "ball", position=[[0, 3, 1], [0, 3, 2.5]], name=["low", "high"])
        assert added.tolist() == [4, 5]
        assert target.add_joint(*which, "distance", "high", anchor_b=[1, 3, 4], name="rope") == 0
        target.remove_joint(*which, target.add_joint(*which, "ball", "low", "high"))
        assert target.add_sensor(*which, "box", [0, 3, 0.5], name="pit") == 0
        target.remove_sensor(*which, target.add_sensor(*which, "box"))
        target.step(20)
    worlds.stop([2])
    worlds.save(tmp_path / "all")
    resumed = scree.Worlds.load(tmp_path / "all")
    for target in (worlds, resumed, alone):
        target.step(20)
    assert hashes(resumed) == hashes(worlds) and hashes(worlds)[1] == alone.state().hash()
    assert resumed.bodies_in(1, "pit").tolist() == [4] and resumed.steps_done.tolist() == [40, 40, 20]
    resumed.reset()
    assert len(set(hashes(resumed))) == 1 and resumed.find_body(1, "low") == -1


def test_a_recorder_follows_one_world_until_it_is_reset(pile, tmp_path):
    worlds, alone = scree.Worlds(pile, copies=2), scree.World(pile)
    with scree.Recorder(alone, tmp_path / "one", every=10, events=tmp_path / "one.csv") as recorder:
        recorder.run(40)
    with scree.Recorder(worlds, tmp_path / "many", number=1, every=10, events=tmp_path / "many.csv") as recorder:
        recorder.run(40)
        worlds.reset([1])
        with pytest.raises(scree.InputError, match="world 1 has been reset"):
            recorder.run(1)
        worlds.step(60)
    assert [frame.hash() for frame in scree.Dump(tmp_path / "many")] == [f.hash() for f in scree.Dump(tmp_path / "one")]
    assert (tmp_path / "many.csv").read_text() == (tmp_path / "one.csv").read_text()
    with pytest.raises(scree.InputError, match="number: give it with Worlds"):
        scree.Recorder(worlds, tmp_path / "none")
