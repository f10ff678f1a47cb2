"""The rules of glTF that importers let pass. test_blender.py imports the files."""

import json
import struct

import numpy as np
import pytest
from truth import TOLERANCE, Dump

from scenes import AWKWARD_NAMES, SCENES, swarm


class Glb:
    def __init__(self, folder):
        data = (folder / "scene.glb").read_bytes()
        magic, version, size, text_size, kind = struct.unpack_from("<4sIII4s", data)
        assert (magic, version, size, text_size % 4, kind) == (b"glTF", 2, len(data), 0, b"JSON")
        self.json, self.buffer = json.loads(data[20 : 20 + text_size]), data[28 + text_size :]
        if self.buffer:
            assert struct.unpack_from("<I4s", data, 20 + text_size) == (len(self.buffer), b"BIN\0")
            assert self.json["buffers"] == [{"byteLength": len(self.buffer)}]

    def values(self, index):
        accessor = self.json["accessors"][index]
        view = self.json["bufferViews"][accessor["bufferView"]]
        data = self.buffer[view["byteOffset"] : view["byteOffset"] + view["byteLength"]]
        width = {"SCALAR": 1, "VEC3": 3, "VEC4": 4}[accessor["type"]]
        dtype = {5125: "<u4", 5126: "<f4"}[accessor["componentType"]]
        return np.frombuffer(data, dtype, accessor["count"] * width, accessor.get("byteOffset", 0)).reshape(-1, width)

    def channels(self):
        for animation in self.json.get("animations", []):
            for channel in animation["channels"]:
                sampler = animation["samplers"][channel["sampler"]]
                yield channel["target"], self.values(sampler["input"])[:, 0], self.values(sampler["output"])


@pytest.mark.parametrize("name", SCENES)
def test_the_file_keeps_the_formats_rules(scree, name):
    glb = Glb(scree.export(scree.dump(name), "gltf"))
    assert all(value != [] for value in glb.json.values())
    for index, accessor in enumerate(glb.json.get("accessors", [])):
        if "min" in accessor:
            values = glb.values(index)
            assert (values.min(axis=0).tolist(), values.max(axis=0).tolist()) == (accessor["min"], accessor["max"])
    for target, times, values in glb.channels():
        assert times[0] >= 0 and (np.diff(times) > 0).all() and len(times) == len(values)
        if target["path"] == "rotation":
            np.testing.assert_allclose(np.linalg.norm(values, axis=1), 1, atol=1e-6)
            assert ((values[1:] * values[:-1]).sum(axis=1) >= 0).all()


def test_each_body_gets_its_own_keys_across_batches(scree):
    dump = Dump(scree.run(swarm([50, 40, 1], 300, body_type="kinematic")))
    glb = Glb(scree.export(dump, "gltf", "--frames=10:"))
    positions = np.stack([values for target, _, values in glb.channels() if target["path"] == "translation"], axis=1)
    np.testing.assert_array_equal(positions, [frame["position"] for frame in dump.frames[10:]])
    times = [frame["time"] - dump.frames[10]["time"] for frame in dump.frames[10:]]
    np.testing.assert_allclose(next(glb.channels())[1], times, atol=TOLERANCE)


def test_names_stay_text(scree):
    document = Glb(scree.export(scree.dump("awkward_names"), "gltf")).json
    for key in ("nodes", "meshes", "materials"):
        assert [item["name"] for item in document[key]][: len(AWKWARD_NAMES)] == AWKWARD_NAMES
