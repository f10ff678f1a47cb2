import copy
import json

import numpy as np
import pytest
import scree


def hash_after(scene, steps=40, **options):
    world = scree.World(scene, **options)
    world.step(steps)
    return world.state().hash()


def test_a_dict_a_file_and_the_command_give_one_hash(pile, command, tmp_path):
    expected = command(pile, "--steps=40")
    file = tmp_path / "pïle.json"
    file.write_text(json.dumps(pile))
    assert hash_after(pile) == hash_after(file) == hash_after(scree.Scene(str(file))) == expected
    assert hash_after(pile, backend="cpu", threads=1, simd_width=1, initial_capacity=1, cuda_graphs=False) == expected
    assert hash_after(pile, 39) != expected


def test_overrides_are_those_of_the_command(pile, command):
    expected = command(pile, "--steps=40", "--set", "settings.gravity=[0,0,-2]", "--set", "fills.0.seed=7")
    assert hash_after(scree.Scene(pile, {"settings.gravity": np.array([0, 0, -2]), "fills.0.seed": 7})) == expected
    assert hash_after(scree.Scene(pile, ["settings.gravity=[0,0,-2]", "fills.0.seed=7"])) == expected
    scene = scree.Scene(pile, {"settings.dt": 0.25, "settings.steps": 7})
    assert (scene.dt, scene.steps) == (0.25, 7)


def test_a_dict_may_hold_numpy_values(pile):
    expected = hash_after(pile)
    pile["fills"][0] |= {"count": np.array([3, 3, 4]), "spacing": np.float32(0.5), "random_rotation": np.True_}
    pile["fills"][0] |= {"position": (np.int64(0), np.array(0.0), np.longdouble(0.5))}
    assert hash_after(pile) == expected


def test_a_dicts_meshes_are_looked_for_in_a_folder(tmp_path):
    (tmp_path / "roof.obj").write_text("v -1 -1 2\nv 1 -1 2\nv 0 1 2\nf 1 2 3\n")
    scene = {"bodies": [{"type": "static", "shape": {"type": "mesh", "file": "roof.obj"}}]}
    assert scree.World(scree.Scene(scene, folder=tmp_path)).cast([0, 0, 0], [0, 0, 1]).distance == pytest.approx(2)
    with pytest.raises(scree.InputError, match="roof.obj"):
        scree.Scene(scene)


@pytest.mark.parametrize(
    "scene, message",
    [
        ({"bodies": [{"shape": {"type": "sphere", "raduis": 1}}]}, 'did you mean "radius"'),
        ({"bodies": [{"position": np.array([0, np.nan, 0])}]}, r"scene.bodies\[0\].position\[1\]: nan is not a finite"),
        ({"settings": {"dt": {1, 2}}}, "scene.settings.dt: .* cannot be part of a scene"),
        ({"settings": {"dt": np.array([1j])}}, r"scene.settings.dt\[0\]: .* cannot be part of a scene"),
        ({"shapes": {(1, 2): {}}}, "a key of scene.shapes: expected text"),
        ("no such file.json", "no such file.json"),
        ("not \udcff UTF-8.json", r"not .* UTF-8.json"),
        (7, "expected the path"),
        ([{}], "expected a Scene, a dict or the path"),
    ],
)
def test_a_bad_scene_is_a_value_error_that_says_where(scene, message):
    with pytest.raises(ValueError, match=message) as caught:
        scree.World(scene)
    assert isinstance(caught.value, scree.InputError) and isinstance(caught.value, scree.Error)


def test_a_dict_that_holds_itself_is_refused():
    scene = {}
    scene["bodies"] = [scene]
    with pytest.raises(scree.InputError, match="holds itself"):
        scree.Scene(scene)


@pytest.mark.parametrize(
    "options, message",
    [
        ({"backend": "gpu"}, "backend: unknown choice 'gpu'"),
        ({"threads": -1}, "threads: expected a whole number"),
        ({"threads": 5000}, "5000 threads are too many"),
        ({"thread": 1}, "did you mean 'threads'"),
    ],
)
def test_a_bad_option_is_refused(options, message):
    with pytest.raises(scree.InputError, match=message):
        scree.World({}, **options)


def test_bodies_from_arrays_are_those_of_a_file(yard, command):
    random = np.random.default_rng(1)
    count = 12
    fields = {
        "shape": np.array(["ball", "box"] * 6),
        "position": np.arange(count)[:, None] * [0, 2, 0.1] + [-4, 0, 1],
        "orientation": random.normal(size=(count, 4)),
        "velocity": random.normal(size=(count, 3)) * [1, 0, 1],
        "angular_velocity": random.normal(size=(count, 3)) * [0, 1, 1],
        "mass": random.uniform(1, 2, count),
        "inertia": random.uniform(1, 2, (count, 3)),
        "scale": random.uniform(0.5, 1, count),
        "linear_damping": random.uniform(0, 1, count),
        "angular_damping": random.uniform(0, 1, count),
        "group": np.arange(count) % 3 + 1,
        "mask": np.arange(count) % 2 + 2,
        "surface_velocity": random.normal(size=(count, 3)),
        "name": np.array([f"n{i}" for i in range(count)]),
    }
    shared = {"material": "rock", "lock_position": "y", "lock_rotation": "x"}
    yard["bodies"][0]["group"] = 1
    scene = scree.Scene(yard)
    assert scene.add_bodies(**fields, **shared).tolist() == list(range(4, 16))
    yard["bodies"] += [{key: value[i].tolist() for key, value in fields.items()} | shared for i in range(count)]
    assert hash_after(scene) == command(yard, "--steps=40")
    assert scree.World(scene).find_body("n3") == 7


def test_many_bodies_from_arrays_of_any_layout(yard):
    scene = scree.Scene(yard)
    places = (np.indices((50, 50, 80), dtype=np.int16).reshape(3, -1) * 2 + 10).T
    assert not places.flags.c_contiguous
    ids = scene.add_bodies("ball", position=places, type="particle")
    world = scree.World(scene)
    assert world.info().particles == len(ids) == 200_000
    assert np.array_equal(world.state().position[ids], places)


def test_joints_and_springs_follow_the_ids_of_fills(yard, command):
    fill = {"type": "grid", "shape": "ball", "count": [2, 1, 1], "spacing": 2}
    yard["fills"] = [fill | {"position": [0, 9, 4]}, fill | {"position": [0, -9, 4], "body_type": "particle"}]

    def linked(first):
        joints = [{"type": "distance", "a": first, "b": "lift"}, {"type": "ball", "a": "crate", "b": first + 1}]
        return yard | {"joints": joints, "springs": [{"a": first + 2, "anchor": [0, 0, 9], "stiffness": 900}]}

    scene = scree.Scene(linked(4))
    scene.add_bodies("box", position=[20, 0, 1])
    yard["bodies"].append({"shape": "box", "position": [20, 0, 1]})
    assert hash_after(scene) == command(linked(5), "--steps=40")


def test_copies_and_worlds_keep_the_scene_as_it_was(yard):
    scene = scree.Scene(yard)
    world, others = scree.World(scene), [scene.copy(), copy.copy(scene), copy.deepcopy(scene)]
    scene.add_bodies("ball", position=[0, 5, 1])
    world.scene.add_bodies("ball", position=[0, 5, 1])
    assert [len(scree.World(each).state()) for each in [scene, world.scene, *others]] == [5, 4, 4, 4, 4]
    assert (scene.shapes, scene.materials) == (["ball", "box", ""], ["rock"])


@pytest.mark.parametrize(
    "shape, fields, message",
    [
        ("bal", {}, "did you mean 'ball'"),
        ("", {}, "unknown name ''"),
        (3, {}, "there is no shape 3"),
        ({"type": "sphere"}, {}, 'list it in the scene\'s "shapes"'),
        ("ball", {"material": -1}, "material: -1 is not a whole number"),
        ("ball", {"positions": [0, 0, 0]}, "did you mean 'position'"),
        ("ball", {"position": np.zeros((3, 5))}, r"position: expected the shape \(3,\) or \(n, 3\), not \(3, 5\)"),
        ("ball", {"position": np.zeros((4, 3)), "mass": [1, 2]}, "position has 4, mass has 2"),
        ("ball", {"position": np.zeros((2, 3)), "name": "twin"}, "give 2 names, not 1"),
        ("ball", {"type": "rigid"}, "type: unknown choice 'rigid'"),
        ("ball", {"lock_position": "xw"}, 'expected letters of "xyz"'),
    ],
)
def test_bad_arrays_add_nothing(yard, shape, fields, message):
    scene = scree.Scene(yard)
    with pytest.raises(scree.InputError, match=message):
        scene.add_bodies(shape, **fields)
    assert len(scree.World(scene).state()) == 4


def test_a_value_out_of_range_is_named_by_its_id(yard):
    scene = scree.Scene(yard)
    scene.add_bodies("ball", mass=[1, -1])
    with pytest.raises(scree.InputError, match=r"bodies\[5\].mass"):
        scree.World(scene)
