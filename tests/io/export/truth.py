"""What a dump says, worked out with NumPy alone, and its comparison with what a reader draws."""

import json
from dataclasses import dataclass

import numpy as np

# Metres, in scenes some 10 m across that pass through several float32 matrices.
TOLERANCE = 2e-5
DIRECTIONS = np.vstack([np.eye(3), -np.eye(3), np.random.default_rng(0).normal(size=(100, 3))])
DIRECTIONS /= np.linalg.norm(DIRECTIONS, axis=1, keepdims=True)


@dataclass
class Drawn:
    """A body as a reader places it, in the reader's world."""

    vertices: np.ndarray
    triangles: np.ndarray | None  # none for USD's own shapes
    color: np.ndarray  # linear RGBA
    matrix: np.ndarray | None = None  # 4 × 4, on columns


def rotation(quaternion):
    x, y, z, w = np.asarray(quaternion, float) / np.linalg.norm(quaternion)
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * w * cross + 2 * cross @ cross


def moved(matrix, points):
    return np.asarray(points, float) @ matrix[:3, :3].T + matrix[:3, 3]


def linear(srgb):
    srgb = np.asarray(srgb, float)
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def support(shapes, shape, directions):
    """How far a solid reaches along each direction, and the largest radius that tessellation may have cut into."""
    across, along = np.hypot(directions[:, 0], directions[:, 1]), np.abs(directions[:, 2])
    match shape["type"]:
        case "sphere" | "capsule":
            return shape["radius"] + shape.get("half_height", 0) * along, shape["radius"]
        case "cylinder":
            return shape["radius"] * across + shape["half_height"] * along, shape["radius"]
        case "box":
            return np.abs(directions) @ shape["half_extents"], 0
        case "hull":
            return (directions @ np.transpose(shape["vertices"])).max(axis=1), 0
    reaches, radii = [], []
    for part in shape["parts"]:
        reach, radius = support(shapes, shapes[part["shape"]], directions @ rotation(part["orientation"]))
        reaches.append(reach + directions @ part["position"])
        radii.append(radius)
    return np.max(reaches, axis=0), max(radii)


def sheet_corners(shape):
    if shape["type"] == "mesh":
        return np.array(shape["vertices"])[shape["triangles"]]
    heights = np.array(shape["heights"])
    y, x = (np.indices(heights.shape).T - (np.array(heights.shape) - 1) / 2).T
    grid = np.stack([x * shape["spacing"][0], y * shape["spacing"][1], heights], axis=-1)
    halves = [(grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:]), (grid[:-1, :-1], grid[1:, 1:], grid[1:, :-1])]
    return np.concatenate([np.stack(half, axis=2).reshape(-1, 3, 3) for half in halves])


def check_shape(shapes, shape, vertices, triangles, tolerance):
    """The vertices are in the shape's own frame."""
    if shape["type"] == "plane":
        np.testing.assert_allclose(vertices @ shape["normal"], 0, atol=tolerance)
        a, b, c = vertices[triangles].transpose(1, 0, 2)
        assert (np.cross(b - a, c - a) @ shape["normal"] > 0).all()
    elif shape["type"] in ("mesh", "heightfield"):
        centres, wanted = vertices[triangles].mean(axis=1), sheet_corners(shape).mean(axis=1)
        assert len(centres) == len(wanted)
        assert np.linalg.norm(centres[:, None] - wanted, axis=2).min(axis=0).max() < tolerance
    else:
        wanted, radius = support(shapes, shape, DIRECTIONS)
        shortfall = wanted - (DIRECTIONS @ vertices.T).max(axis=1)
        # Between the vertices of 32 segments, a sphere is within 1 - cos²(π/32) of its radius.
        assert shortfall.min() > -tolerance and shortfall.max() < tolerance + 0.0097 * radius
        if triangles is not None and shape["type"] != "compound":
            assert (np.linalg.det((vertices - vertices.mean(axis=0))[triangles]) > 0).all(), "a face looks inward"


class Dump:
    def __init__(self, folder):
        self.folder = folder
        self.manifest = json.loads((folder / "manifest.json").read_text(encoding="utf-8"))
        self.frames = [dict(np.load(file)) for file in sorted(folder.glob("frames/*.npz"))]
        self.ranges = [entry for entry in self.manifest["bodies"] for _ in range(entry["count"])]
        self.ids = {entry["name"]: entry["first_id"] for entry in self.manifest["bodies"]}
        gravity = np.array(self.manifest["settings"]["gravity"])
        self.up = -gravity / np.linalg.norm(gravity) if gravity.any() else np.array([0, 0, 1])

    def matrix(self, number, body):
        frame = self.frames[number]
        row = np.searchsorted(frame["id"], body)
        matrix = np.eye(4)
        matrix[:3, :3] = rotation(frame["orientation"][row]) * frame["scale"][row]
        matrix[:3, 3] = frame["position"][row]
        return matrix

    def color(self, body):
        entry, materials = self.ranges[body], self.manifest["materials"]
        plain_scenery = entry["type"] in ("static", "kinematic") and entry["material"] == len(materials) - 1
        return [0.62] * 3 if plain_scenery else materials[entry["material"]]["color"]

    def check_upright(self, world, axis):
        """`world` takes the dump's space to the reader's, whose up is `axis`."""
        np.testing.assert_allclose(world @ world.T, np.eye(4), atol=1e-6)
        np.testing.assert_allclose(world[:3, :3] @ self.up, axis, atol=1e-6)
        assert np.linalg.det(world) > 0

    def check(self, number, drawn, world=None, tolerance=TOLERANCE, color_tolerance=1e-6):
        """Exactly the frame's bodies are drawn, each in its place, shape and colour."""
        frame, shapes = self.frames[number], self.manifest["shapes"]
        assert sorted(drawn) == frame["id"].tolist(), f"frame {number}"
        for body, shape in zip(frame["id"].tolist(), frame["shape"], strict=True):
            matrix = (np.eye(4) if world is None else world) @ self.matrix(number, body)
            color = linear(self.color(body))
            is_wall = shapes[shape]["type"] == "plane" and (
                (self.matrix(number, body)[:3, :3] @ shapes[shape]["normal"]) @ self.up < 0.26
            )
            try:
                if drawn[body].matrix is not None:
                    np.testing.assert_allclose(drawn[body].matrix, matrix, rtol=0, atol=tolerance)
                local = moved(np.linalg.inv(matrix), drawn[body].vertices)
                check_shape(shapes, shapes[shape], local, drawn[body].triangles, tolerance)
                np.testing.assert_allclose(drawn[body].color, [*color, 0.12 if is_wall else 1], atol=color_tolerance)
            except AssertionError as error:
                raise AssertionError(f"frame {number}, body {body}, a {shapes[shape]['type']}: {error}") from error
