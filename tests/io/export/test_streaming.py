"""Long runs and large meshes."""

import json
import os
import resource
import shutil

import pytest

from scenes import swarm

MEMORY = 80 << 20


@pytest.fixture(scope="module")
def long_run(scree):
    """1,001 frames of 5,000 bodies. All but the first are links to one file, which keeps the test's disk small."""
    dump = scree.run(swarm([50, 100, 1], 1))
    for number in range(2, 1001):
        os.link(dump / "frames/000001.npz", dump / f"frames/{number:06}.npz")
    return dump


@pytest.mark.parametrize(("to", "last"), [("usd", 400), ("vtk", 250), ("blender", 300), ("gltf", 700)])
def test_an_export_may_be_larger_than_memory(scree, long_run, tmp_path, to, last):
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))

    scree.succeed(
        "export", long_run, "--to", to, "--out", tmp_path, f"--frames=:{last}", "--threads=1", preexec_fn=limit
    )
    assert sum(file.stat().st_size for file in tmp_path.rglob("*")) > MEMORY
    shutil.rmtree(tmp_path)


def test_gltf_refuses_too_many_poses(scree, long_run, tmp_path):
    result = scree.call("export", long_run, "--to=gltf", "--out", tmp_path / "out")
    assert result.returncode == 2 and "5005000 poses" in result.stderr and "--frames" in result.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("to", ["usd", "vtk", "blender", "gltf"])
def test_a_moving_mesh_is_written_once(scree, tmp_path, to):
    field = {"type": "heightfield", "heights": [[(i * j) % 7 / 10 for i in range(100)] for j in range(100)]}
    dump = scree.run({"bodies": [{"type": "kinematic", "shape": field, "velocity": [1, 0, 0]}]}, "--steps=10")
    sizes = []
    for frames in (":1", ":"):
        scree.succeed("export", dump, "--to", to, "--out", tmp_path, "--frames", frames, "--overwrite")
        sizes.append(sum(file.stat().st_size for file in tmp_path.rglob("*")))
    assert len(json.loads((tmp_path / "scree-export.json").read_text())["frames"]) == 11
    assert sizes[0] > 300_000 and sizes[1] - sizes[0] < 30_000
