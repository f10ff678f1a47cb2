import gc
import pickle

import numpy as np
import pytest
import scree


def test_a_state_is_a_copy_with_a_frames_arrays(yard):
    world = scree.World(yard)
    start = world.state()
    world.step(6)
    state = world.state()
    del world
    gc.collect()
    assert (start.step, state.step, state.time, len(state)) == (0, 6, pytest.approx(0.1), 4)
    assert start.position[1].tolist() == [0, 0, 3] and state.velocity[1, 2] == pytest.approx(-0.981, rel=1e-4)
    assert (
        state.id.tolist() == [0, 1, 2, 3] and state.shape.tolist() == [2, 0, 1, 1] and state.scale.tolist() == [1] * 4
    )
    assert state.orientation.shape == (4, 4) and state.orientation.dtype == np.float32 and state.id.dtype == np.uint32
    assert state.position.flags.c_contiguous and state.position.flags.writeable
    assert pickle.loads(pickle.dumps(state)).hash() == state.hash() != start.hash()


def test_rows_follow_ids_past_a_removal(yard):
    world = scree.World(yard)
    world.remove_bodies("ball")
    state = world.state()
    assert state.rows([3, 0, 2]).tolist() == [2, 0, 1] and state.position[state.rows(2)].tolist() == [4, 0, 0.5]
    for gone in [1, 4]:
        with pytest.raises(scree.InputError, match=f"there is no body {gone}"):
            state.rows([0, gone])


def test_dlpack_gives_the_states_rows_and_outlives_the_world(pile):
    world = scree.World(pile, backend="cpu")
    world.step(30)
    state, device = world.state(), world.device_state()
    world.step(5)
    assert len(device) == 37 and device.position.__dlpack_device__() == (1, 0)
    assert repr(device.orientation) == "DeviceArray((37, 4), float32, cpu)"
    arrays = {key: np.from_dlpack(value) for key, value in vars(device).items()}
    assert np.shares_memory(arrays["position"], np.from_dlpack(device.position))
    del world, device
    gc.collect()
    assert len(arrays) == 5
    for key, array in arrays.items():
        assert array.dtype == getattr(state, key).dtype and np.array_equal(array, getattr(state, key)), key


def test_dlpack_speaks_both_versions_and_does_not_move_an_array(pile):
    array = scree.World(pile, backend="cpu").device_state().position
    assert '"dltensor"' in repr(array.__dlpack__())
    assert '"dltensor_versioned"' in repr(array.__dlpack__(max_version=(1, 0)))
    with pytest.raises(BufferError):
        array.__dlpack__(dl_device=(2, 0))


def test_numpy_copies_a_device_array_only_when_asked(pile):
    world = scree.World(pile, backend="cpu")
    array, values = world.device_state().position, world.state().position
    view = np.asarray(array)
    assert view.dtype == np.float32 and np.array_equal(view, values)
    assert np.shares_memory(view, np.from_dlpack(array, copy=False))
    for copy in [np.from_dlpack(array, copy=True), np.array(array), np.asarray(array, np.float64)]:
        assert np.array_equal(copy, values) and copy.flags.writeable and not np.shares_memory(copy, view)


def test_an_array_on_a_card_says_how_to_read_it():
    class OnCard:
        def __dlpack_device__(self):
            return 2, 0

    array = scree.DeviceArray(OnCard(), (5, 3), np.float32)
    with pytest.raises(TypeError, match=r"NumPy cannot read .* cuda:0\); use state\(\)"):
        np.asarray(array)
    with pytest.raises(BufferError, match="clone the result"):
        array.__dlpack__(copy=True)


def test_an_empty_world_has_empty_arrays():
    world = scree.World({}, backend="cpu")
    world.step(2)
    assert world.state().position.shape == np.from_dlpack(world.device_state().position).shape == (0, 3)
    assert world.contacts().force.shape == world.events().contacts.point.shape == (0, 3)
    assert len(world.state().hash()) == 16 and len(world.joint_states()) == 0


def test_contacts_carry_a_bodys_weight(yard):
    world = scree.World(scree.Scene(yard, {"settings.sleep": False}))
    world.step(20)
    contacts, summary = world.contacts(), world.summary()
    assert set(contacts.a) == {0} and set(contacts.b) == {2} and np.allclose(contacts.normal, [0, 0, 1])
    assert contacts.force.sum(axis=0) == pytest.approx([0, 0, 9810], abs=20)
    assert np.abs(contacts.separation).max() < 0.01 and np.allclose(
        contacts.position.mean(axis=0), [4, 0, 0], atol=0.01
    )
    assert (summary.contacts, summary.bodies, summary.sleeping) == (1, 4, 0)
    assert summary.kinetic_energy == pytest.approx((9.81 / 3) ** 2, rel=0.01)


def test_reports(yard):
    yard["sinks"] = [{"region": {"shape": "box", "position": [0, 0, 3]}}]
    world = scree.World(yard, backend="cpu", threads=1)
    assert world.body("ball") == scree.Body("dynamic", False, (0, 0, 3), (0, 0, 0, 1), (0, 0, 3), *[(0, 0, 0)] * 2, 2)
    world.step(3)
    world.release_scratch()
    info, profile = world.info(), world.profile()
    assert (info.backend, info.threads, info.dynamic_bodies, info.kinematic_bodies) == ("cpu", 1, 2, 1)
    assert world.flows() == scree.Flows((), (1,)) and not world.has_body("ball") and world.has_body(np.uint32(2))
    assert profile.memory_bytes > 0 and sum(profile.stages.values()) > 0 and world.time == pytest.approx(0.05)
    assert [device.backend for device in scree.devices()] == ["cuda", "cpu", "reference"]


def test_the_reference_steps_and_refuses_what_it_lacks(yard):
    world = scree.World(yard, backend="reference")
    world.step(6)
    assert world.state().velocity[1, 2] == pytest.approx(-0.981, rel=1e-4)
    with pytest.raises(scree.InputError, match="reference"):
        world.apply_forces(1, [0, 0, 1])


def test_a_checkpoint_goes_on_to_the_bit_in_python_and_in_the_command(pile, command, tmp_path):
    expected = command(pile, "--steps=60")
    world = scree.World(pile)
    world.step(30)
    world.save(tmp_path / "python.ckpt")
    assert command(None, "--resume", tmp_path / "python.ckpt", "--steps=60") == expected
    command(pile, "--steps=30", "--checkpoint", tmp_path / "command.ckpt")
    for name in ["python.ckpt", "command.ckpt"]:
        resumed = scree.World.load(tmp_path / name, threads=1)
        resumed.step(30)
        assert (resumed.steps_done, resumed.state().hash(), resumed.scene.shapes) == (60, expected, ["", ""])


def test_a_run_with_too_many_pairs_goes_on_from_its_checkpoint(pile, tmp_path):
    world = scree.World(scree.Scene(pile, {"settings.max_pairs": 3}))
    with pytest.raises(RuntimeError, match="more than 3 pairs") as caught:
        world.step(100)
    assert isinstance(caught.value, scree.RunError)
    world.save(tmp_path / "stuck.ckpt")
    resumed, unbroken = scree.World.load(tmp_path / "stuck.ckpt", max_pairs=10_000), scree.World(pile)
    resumed.step(100 - resumed.steps_done)
    unbroken.step(100)
    assert resumed.state().hash() == unbroken.state().hash()


def test_bad_checkpoint_files(pile, tmp_path):
    (tmp_path / "bad.ckpt").write_text("no")
    with pytest.raises(scree.InputError, match="bad.ckpt"):
        scree.World.load(tmp_path / "bad.ckpt")
    with pytest.raises(scree.RunError, match="missing"):
        scree.World(pile).save(tmp_path / "missing/pile.ckpt")


def test_saving_spares_another_checkpoint_and_the_commands_outputs(pile, command, tmp_path):
    file, dump = tmp_path / "saved.ckpt", tmp_path / "dump"
    command(pile, "--steps=4", f"--out={dump}", f"--checkpoint={file}")
    with pytest.raises(scree.InputError, match="overwrite=True"):
        scree.World(pile).save(file)
    scree.World.load(file).save(file)
    command(None, f"--resume={file}", "--steps=6", f"--out={dump}")
    assert len(scree.Dump(dump)) == 7
    scree.World(pile).save(file, overwrite=True)
    assert scree.World.load(file).steps_done == 0


def test_a_recorder_keeps_to_its_folder_when_the_program_leaves_it(yard, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with scree.Recorder(scree.World(yard), "dump") as recorder:
        monkeypatch.chdir("dump")
        recorder.run(2)
    assert len(scree.Dump(tmp_path / "dump")) == 3
