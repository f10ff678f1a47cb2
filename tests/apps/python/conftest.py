import json
import os
import subprocess

import pytest


@pytest.fixture
def yard():
    """A floor (id 0), a 2 kg ball in the air (1), a crate on the floor (2) and a kinematic lift (3)."""
    return {
        "shapes": {"ball": {"type": "sphere", "radius": 0.5}, "box": {"type": "box", "half_extents": [0.5, 0.5, 0.5]}},
        "materials": {"rock": {"density": 2000}},
        "bodies": [
            {"name": "floor", "type": "static", "shape": {"type": "plane"}},
            {"name": "ball", "shape": "ball", "mass": 2, "position": [0, 0, 3]},
            {"name": "crate", "shape": "box", "position": [4, 0, 0.5]},
            {"name": "lift", "type": "kinematic", "shape": "box", "position": [8, 0, 5]},
        ],
    }


@pytest.fixture
def weightless(yard):
    return yard | {"settings": {"gravity": [0, 0, 0], "dt": 0.01}}


@pytest.fixture
def pile():
    brick = {"type": "box", "half_extents": [0.2, 0.1, 0.05]}
    fill = {"type": "grid", "shape": brick, "count": [3, 3, 4], "spacing": 0.5, "position": [0, 0, 0.5]}
    return {
        "bodies": [{"type": "static", "shape": {"type": "plane"}}],
        "fills": [fill | {"random_rotation": True}],
        "contact_events": True,
    }


@pytest.fixture
def command(tmp_path):
    """Runs `scree run` on a dict or else with the flags alone, and returns the hash that it ends with."""

    def run(scene, *flags):
        if scene is not None:
            (tmp_path / "command.json").write_text(json.dumps(scene))
            flags = (tmp_path / "command.json", *flags)
        words = [os.environ["SCREE_PROGRAM"], "run", *map(str, flags), "--stats", "-"]
        return json.loads(subprocess.run(words, stdout=subprocess.PIPE, check=True).stdout)["state_hash"]

    return run
