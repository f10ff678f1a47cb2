"""The command itself: its flags, its refusals, and what it leaves in a folder."""

import json
import resource
import shutil
from pathlib import Path

import pytest

from scenes import swarm

ENTRY_FILES = {"usd": "scene.usda", "vtk": "paraview_scene.py", "blender": "blender_scene.py", "gltf": "scene.glb"}


def contents(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def here(scree, tmp_path, monkeypatch):
    """A working folder that holds `run`, a dump of 10 frames."""
    shutil.copytree(scree.dump("every_shape").folder, tmp_path / "run")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def expect_refused(scree, arguments, cause):
    before = contents(Path.cwd())
    result = scree.call("export", *arguments.split())
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1), result.stderr
    assert cause in result.stderr
    assert contents(Path.cwd()) == before


@pytest.mark.parametrize(
    ("text", "frames"),
    [
        ("3", [3]),
        ("-1", [9]),
        ("2:4", [2, 3, 4]),
        (":1", [0, 1]),
        ("-3:", [7, 8, 9]),
        ("1:-2:3", [1, 4, 7]),
        ("::99", [0]),
    ],
)
def test_a_range_chooses_frames(scree, here, text, frames):
    scree.succeed("export", "run", "--to", "usd", "--out", "out", "--frames", text)
    assert sorted(int(file.stem) for file in here.glob("out/clips/*")) == frames
    assert json.loads((here / "out/scree-export.json").read_text())["frames"] == frames


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("run --to obj --out out", "usd, vtk, blender or gltf"),
        ("run --out out", "--to is required"),
        ("run --to usd", "--out is required"),
        ("missing --to usd --out out", "missing"),
        ("run --to usd --out out --frames 10", "10"),
        ("run --to usd --out out --frames 5:2", "comes after its last"),
        *[
            (f"run --to usd --out out --frames {text}", "FIRST:LAST")
            for text in ("1:2:0", "1:2:3:4", "1.5", "a:", "nan")
        ],
        ("run --to usd --out -", "needs a folder"),
        ("run --to usd --out run/manifest.json/out", "is a file, not a folder"),
        ("run --to blender --out run --overwrite", "holds the frames of a run"),
        ("run --to blender --out run/frames/ --overwrite", "holds the frames of a run"),
    ],
)
def test_bad_arguments_are_refused(scree, here, arguments, cause):
    expect_refused(scree, arguments, cause)


def test_it_starts_at_the_first_frame_that_is_there(scree, here):
    for frame in range(4):
        (here / f"run/frames/{frame:06}.npz").unlink()
    for flags, frames in [((), [4, 5, 6, 7, 8, 9]), (("--frames=::2",), [4, 6, 8])]:
        scree.succeed("export", "run", "--to=usd", "--out=out", "--overwrite", *flags)
        assert json.loads((here / "out/scree-export.json").read_text())["frames"] == frames


def test_a_damaged_frame_is_refused_before_the_earlier_export_goes(scree, here):
    scree.succeed("export", "run", "--to=vtk", "--out=out")
    frame = here / "run/frames/000007.npz"
    frame.write_bytes(frame.read_bytes()[:-100])
    expect_refused(scree, "run --to vtk --out out --overwrite", "000007.npz")


@pytest.mark.parametrize("to", ENTRY_FILES)
def test_overwrite_leaves_only_the_new_export_and_the_users_files(scree, here, to):
    dump = contents(here / "run")
    scree.succeed("export", "run", "--to", to, "--out=fresh", "--frames=1:2")
    for earlier in (to, "vtk"):
        shutil.rmtree("out", ignore_errors=True)
        scree.succeed("export", "run", "--to", earlier, "--out=out")
        (here / "out/notes.txt").write_text("mine")
        expect_refused(scree, f"run --to {to} --out out", "holds another export")
        result = scree.succeed("export", "run", "--to", to, "--out=out", "--frames=1:2", "--overwrite")
        assert contents(here / "out") == contents(here / "fresh") | {"notes.txt": b"mine"}
    assert "2 frames" in result.stderr and f"out/{ENTRY_FILES[to]}" in result.stderr
    assert contents(here / "run") == dump


def test_a_strangers_files_are_never_replaced(scree, here):
    (here / "out").mkdir()
    (here / "out/scene.usda").write_text("mine")
    expect_refused(scree, "run --to vtk --out out", "holds other files")
    expect_refused(scree, "run --to usd --out out --overwrite", "scene.usda: is in the way")
    scree.succeed("export", "run", "--to=blender", "--out=out", "--overwrite")
    assert (here / "out/scene.usda").read_text() == "mine"
    shutil.rmtree("out/poses")
    (here / "out/poses").symlink_to(here / "run/frames")
    for to in ("blender", "gltf"):
        expect_refused(scree, f"run --to {to} --out out --overwrite", "poses: is in the way")


@pytest.mark.parametrize("to", ENTRY_FILES)
def test_a_failed_write_leaves_whole_files_and_none_to_open(scree, here, to):
    scree.succeed("export", "run", "--to", to, "--out=whole")
    whole = contents(here / "whole")
    most = max(len(data or b"") for name, data in whole.items() if name != "scree-export.json") - 1
    result = scree.call(
        "export",
        "run",
        "--to",
        to,
        "--out=out",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most, most)),
    )
    assert result.returncode == 1 and "cannot write: File too large" in result.stderr
    left = contents(here / "out")
    assert ENTRY_FILES[to] not in left and left.items() <= whole.items()
    scree.succeed("export", "run", "--to", to, "--out=out", "--overwrite", "--threads=1")
    assert contents(here / "out") == whole


def test_gltf_refuses_too_many_bodies(scree, here):
    scree.succeed("export", scree.run(swarm([50, 100, 1], 0)), "--to=gltf", "--out=fits")
    expect_refused(
        scree, f"{scree.run(swarm([1667, 3, 1], 0))} --to gltf --out out", "5000 bodies that it takes; use --to usd"
    )
