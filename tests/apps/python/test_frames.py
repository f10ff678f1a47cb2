import shutil

import numpy as np
import pytest
import scree


def files_in(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_a_recorder_writes_the_commands_bytes(pile, command, tmp_path):
    pile["settings"] = {"steps": 65}
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    ours.mkdir()
    theirs.mkdir()
    tables = ["csv", "series", "events"]
    command(pile, "--every=30", "--contacts", f"--out={theirs}/dump", *(f"--{key}={theirs / key}" for key in tables))
    outputs = {key: ours / key for key in tables}
    with scree.Recorder(scree.World(pile), ours / "dump", every=30, contacts=True, **outputs) as recorder:
        recorder.run(30)
        recorder.run(35)
    assert len(files_in(ours)) == 8 and files_in(ours) == files_in(theirs)


@pytest.fixture
def recorded(pile, tmp_path):
    world, states = scree.World(pile), []
    recorder = scree.Recorder(world, tmp_path / "dump", every=10, contacts=True)
    for _ in range(4):
        world.step(10)
        recorder.record()
        states.append(world.state())
    recorder.flush()
    return tmp_path / "dump", states, world.contacts()


def test_a_dump_is_a_sequence_of_states(recorded):
    folder, states, contacts = recorded
    dump = scree.Dump(folder)
    assert [(frame.step, frame.hash()) for frame in dump] == [(state.step, state.hash()) for state in states]
    assert (
        dump[-1].step == 40 and [frame.step for frame in dump[1::2]] == [20, 40] and dump[1::2].frames == range(1, 4, 2)
    )
    assert (
        dump.manifest["frame_rate"] == pytest.approx(6) and dump.manifest["shapes"][dump[0].shape[0]]["type"] == "plane"
    )
    read = dump.contacts(-1)
    assert len(read) == len(contacts) > 0 and np.array_equal(read.b, contacts.b)
    assert np.allclose(read.force, contacts.force)
    with pytest.raises(IndexError, match="there is no frame 4; it has 4"):
        dump[4]


def test_a_dump_whose_first_frames_were_moved_away(recorded):
    (recorded[0] / "frames/000000.npz").unlink()
    dump = scree.Dump(recorded[0])
    assert dump.frames == range(1, 4) and dump[0].step == 20


def test_a_damaged_or_missing_dump_names_its_file(recorded, tmp_path):
    file = recorded[0] / "frames/000002.npz"
    file.write_bytes(file.read_bytes()[:500])
    dump = scree.Dump(recorded[0])
    for read in [dump.__getitem__, dump.contacts]:
        with pytest.raises(scree.InputError, match="000002.npz"):
            read(2)
    assert dump[3].step == 40
    with pytest.raises(scree.InputError, match="nowhere"):
        scree.Dump(tmp_path / "nowhere")


def test_an_earlier_dump_is_replaced_only_on_request(recorded, yard):
    folder, before = recorded[0], files_in(recorded[0])
    world = scree.World(yard)
    with pytest.raises(scree.InputError, match="overwrite"):
        scree.Recorder(world, folder)
    assert files_in(folder) == before
    with scree.Recorder(world, folder, overwrite=True) as recorder:
        recorder.record()
    assert len(scree.Dump(folder)) == 1
    with pytest.raises(scree.InputError, match="it has no contacts"):
        scree.Dump(folder).contacts(0)
    with pytest.raises(scree.InputError, match="the recorder is closed"):
        recorder.run(5)
    assert world.steps_done == 0


def test_a_frame_that_cannot_be_written_fails_the_block(yard, tmp_path):
    with pytest.raises(scree.RunError, match="dump"), scree.Recorder(scree.World(yard), tmp_path / "dump") as recorder:
        shutil.rmtree(tmp_path / "dump")
        recorder.record()


def test_a_recorder_needs_a_world_and_an_output(yard, tmp_path):
    with pytest.raises(scree.InputError, match="nothing to write"):
        scree.Recorder(scree.World(yard))
    with pytest.raises(scree.InputError, match="expected a World"):
        scree.Recorder(yard, tmp_path)
