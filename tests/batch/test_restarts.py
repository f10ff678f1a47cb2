"""Batches that are stopped, killed or out of disk, and folders that hold something already."""

import resource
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


def test_another_programs_table_is_replaced_only_with_overwrite(desk):
    desk.sweep(SEEDS)
    (desk / "out").mkdir()
    (desk / "out/results.csv").write_text("mine")
    assert "--overwrite" in desk.refused()
    desk.batch("--overwrite")
    assert len(desk.rows()) == 8
