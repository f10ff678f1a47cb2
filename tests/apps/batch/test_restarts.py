"""Batches that are stopped, killed or out of disk, and folders that hold something already."""

import resource
import shutil
import signal

import pytest
from desk import ENDLESS, SCENE, SEEDS


def test_after_a_kill_only_the_rest_is_done(desk):
    desk.sweep(SEEDS)
    desk.batch("--dumps", "--every=6", out="unbroken")
    pipe = desk.block(7)
    process = desk.start("--dumps", "--every=6", "--overwrite")
    desk.wait_for_runs(process, 2)
    assert "another run is writing there" in desk.batch("--dumps", "--every=6", "--overwrite", status=2)
    process.kill()
    desk.finish(process, -signal.SIGKILL)
    pipe.unlink()

    done = desk.journalled()
    times = desk.dump_times(done)
    assert f"{len(done)} done before, {8 - len(done)} left" in desk.batch("--dumps", "--every=6", "--threads=2")
    assert desk.dump_times(done) == times
    assert sorted(desk.journalled()) == list(range(8))
    assert desk.table() == desk.table("unbroken")
    assert desk.files("out/runs") == desk.files("unbroken/runs")


def test_a_torn_or_damaged_line_costs_only_its_run(desk):
    desk.sweep({"fills.0.seed": [0, 1, 2]})
    desk.batch()
    table, journal = desk.table(), (desk / "out/batch.journal").read_bytes()
    last = journal.rindex(b"\n", 0, -1) + 1
    damaged = journal[: last - 20] + b"#" + journal[last - 19 :]
    cuts = [journal[:end] for end in [last, last + 1, last + 4, last + 30, len(journal) - 1]]
    for broken in [*cuts, journal[:last] + bytes(4096), damaged]:
        (desk / "out/batch.journal").write_bytes(broken)
        (desk / "out/results.csv").rename(desk / "out/results.csv.tmp")
        assert "2 done before, 1 left" in desk.batch()
        assert desk.table() == table
        assert "3 done before, 0 left" in desk.batch()
    assert sorted(desk.files("out")) == ["batch.journal", "results.csv"]


def test_a_failed_run_is_not_tried_again_but_still_sets_the_status(desk):
    desk.sweep({"materials.rock.friction": [-1, 0.5]})
    desk.batch(status=1)
    before = desk.files()
    assert "2 done before, 0 left" in desk.batch(status=1)
    assert desk.files() == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_a_table_of_what_is_done(desk, number):
    desk.sweep({"settings.steps": [3, 5, ENDLESS]})
    process = desk.start()
    desk.wait_for_runs(process, 2)
    process.send_signal(number)
    errors = desk.finish(process, 1)
    assert f"stopped by {number.name}" in errors and "1 run left" in errors
    assert desk.column("outcome") == ["finished", "finished", "unfinished"]


@pytest.mark.parametrize(("flags", "file"), [([], "batch.journal"), (["--dumps", "--every=12"], "runs/000000")])
def test_a_full_disk_stops_the_batch_and_fails_no_run(desk, flags, file):
    desk.sweep(SEEDS)
    desk.batch(*flags, out="unbroken")
    errors = desk.batch(*flags, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (800, 800)))
    assert f"out/{file}" in errors and "cannot write: File too large" in errors
    assert ("done before" in desk.batch(*flags)) == (file == "batch.journal")
    assert desk.table() == desk.table("unbroken")


def test_another_batch_in_the_folder_is_refused_by_what_differs(desk):
    desk.sweep(SEEDS)
    desk.batch()
    for flag in ["--steps=3", "--set=settings.sleep=false", "--backend=reference", "--dumps"]:
        errors = desk.refused(flag)
        assert flag.partition("=")[0] in errors and "--overwrite" in errors
    desk.sweep({"fills.0.seed": [0, 1]})
    assert "another sweep" in desk.refused()
    desk.sweep(SEEDS)
    desk.write("scene.json", SCENE | {"settings": {"steps": 13}})
    assert "another scene" in desk.refused()

    desk.write("scene.json", SCENE)
    (desk / "scene.json").write_text("// only a comment is new\n" + (desk / "scene.json").read_text())
    assert "8 done before" in desk.batch()


def test_a_batch_is_known_by_the_checksums_that_earlier_releases_wrote(desk):
    scene = r'{"bodies": [{"name": "a\tb", "shape": {"type": "sphere", "radius": 1.0}, "mass": 1e15}]}'
    (desk / "scene.json").write_text(scene)
    desk.sweep({"bodies.0.velocity": [[-1.0, -2, 1e-5]]})
    desk.batch("--steps=0", "--set=bodies.0.name=c\td")
    lines = (desk / "out/batch.journal").read_text().splitlines()
    assert {"sweep: 73a4f1de", "--set: 362b4433", "scene: abe29465"} <= set(lines)


@pytest.mark.parametrize("changed", ["a.obj", "b.obj"])
def test_a_changed_mesh_is_noticed(desk, changed):
    def write_wedge(name, height):
        (desk / name).write_text(f"v 0 0 0\nv 0.2 0 0\nv 0 0.2 0\nv 0 0 {height}\nf 1 2 3\n")

    write_wedge("a.obj", 0.1)
    write_wedge("b.obj", 0.2)
    desk.sweep({"bodies.ball.shape": [{"type": "hull", "file": name} for name in ["a.obj", "b.obj"]]})
    desk.batch()
    write_wedge(changed, 0.3)
    assert "another mesh" in desk.refused()


def test_overwrite_removes_the_earlier_batch_and_nothing_else(desk):
    desk.sweep(SEEDS)
    desk.batch("--dumps", "--every=12")
    for name in ["notes.txt", "runs/000003/notes.txt"]:
        (desk / "out" / name).write_text("mine")
    desk.sweep({"fills.0.seed": [9]})
    assert "done before" not in desk.batch("--overwrite")
    assert desk.column("fills.0.seed") == ["9"]
    kept = ["batch.journal", "notes.txt", "results.csv", "runs", "runs/000003", "runs/000003/notes.txt"]
    assert sorted(desk.files("out")) == kept


def test_what_no_batch_made_stays_even_with_overwrite(desk):
    desk.sweep(SEEDS)
    desk.alone({}, "--out=out/runs/000003")
    dump = desk.files("out/runs")
    assert "no batch made" in desk.refused("--dumps", "--overwrite")
    desk.batch()
    desk.batch("--overwrite")
    assert desk.files("out/runs") == dump
    (desk / "out/batch.journal").unlink()
    assert "--overwrite" in desk.refused()
    desk.batch("--overwrite")
    (desk / "out/batch.journal").unlink()
    (desk / "out/results.csv").write_text("mine")
    assert "no batch made" in desk.refused("--overwrite")


def test_a_batch_spares_the_dump_that_it_starts_from(desk):
    desk.sweep(SEEDS)
    desk.batch("--dumps", "--every=12")
    desk.write("scene.json", {"from_frame": {"dump": "out/runs/000002"}})
    desk.sweep({"settings.steps": [1]})
    assert "holds an input" in desk.refused("--overwrite")


def test_a_mesh_that_is_saved_anew_changes_no_run(desk):
    mesh = "v 0 0 0\nv 0.2 0 0\nv 0 0.2 0\nv 0 0 0.1\nf 1 2 3\n"
    (desk / "a.obj").write_text(mesh)
    flags = ['--set=bodies.ball.shape={"type": "hull", "file": "a.obj"}', "--dumps", "--every=12"]
    desk.sweep(SEEDS)
    desk.batch(*flags, out="unbroken")
    pipe = desk.block(2)
    process = desk.start(*flags, "--overwrite")
    desk.wait_for_runs(process, 2)
    (desk / "a.obj").write_text(mesh.replace("0.1", "0.3"))
    pipe.read_bytes()
    desk.finish(process)
    assert desk.table() == desk.table("unbroken")


def test_a_run_whose_dump_is_not_whole_is_done_again(desk):
    desk.sweep(SEEDS)
    desk.batch("--dumps", "--every=4")
    dumps, table = desk.files("out/runs"), desk.table()
    shutil.rmtree(desk / "out/runs/000001")
    (desk / "out/runs/000002/frames/000001.npz").unlink()
    (desk / "out/runs/000003/frames/000003.npz").unlink()
    (desk / "out/runs/000004/frames/000002.npz").write_bytes(b"")
    manifest = desk / "out/runs/000003/manifest.json"
    manifest.write_text(manifest.read_text().replace('"batch": true,', ""))  # as the first release wrote it
    assert "4 done before, 4 left" in desk.batch("--dumps", "--every=4")
    assert (desk.files("out/runs"), desk.table()) == (dumps, table)


def test_steps_may_not_overrule_varied_settings(desk):
    desk.sweep({"settings": [{"dt": 0.01}, {"steps": 3}]})
    assert '--steps: sweep.json varies "settings"' in desk.refused("--steps=2")
    desk.sweep({"settings": [{"dt": 0.01}]})
    desk.batch("--steps=2")
