"""The four workloads, with every body listed, and the first two as fills too. docs/benchmark.md describes them."""

import itertools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Json = dict[str, Any]
Floats = NDArray[np.float64]

NAMES = ("spheres", "boxes", "rocks", "pyramids")
FILLED_NAMES = ("spheres", "boxes")
SEED = 1
LAYERS = 25
JITTER = 0.04
SPACING = {"spheres": 1.2, "boxes": 1.65, "rocks": 1.65}
PLAIN_SHAPES: dict[str, Json] = {
    "spheres": {"type": "sphere", "radius": 0.5},
    "boxes": {"type": "box", "half_extents": [0.5, 0.4, 0.35]},
    "pyramids": {"type": "box", "half_extents": [0.5, 0.5, 0.5]},
}
ROCK_KINDS = 8
ROCK_CORNERS = 16
ROCK_RADII = (0.75, 0.65, 0.55)
GROUND_TOP = 1.0
PYRAMID_BASE = 20
PYRAMID_PITCH = 1.05
FLOOR: Json = {"type": "static", "shape": {"type": "plane"}}


@dataclass(frozen=True)
class Workload:
    """A scene whose static bodies come first, and what is needed to judge how it ends."""

    scene: Json
    bodies: int
    """The dynamic ones."""
    shapes: list[Json]
    kinds: NDArray[np.int64]
    """Each dynamic body's index into shapes."""
    bin_half_width: float | None
    """None where the bodies must stay where they start."""


@dataclass(frozen=True)
class Bin:
    """A square grid of LAYERS layers between four walls."""

    side: int
    spacing: float

    @staticmethod
    def holding(bodies: int, spacing: float) -> "Bin":
        return Bin(max(2, round(math.sqrt(bodies / LAYERS))), spacing)

    @property
    def bodies(self) -> int:
        return self.side**2 * LAYERS

    @property
    def half_width(self) -> float:
        return self.side * self.spacing / 2

    @property
    def first_point(self) -> list[float]:
        margin = self.spacing / 2
        return [margin - self.half_width, margin - self.half_width, margin]

    def walls(self) -> list[Json]:
        inward = np.array([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0]])
        return [
            {"type": "static", "shape": {"type": "plane", "normal": normal}, "position": position}
            for normal, position in zip(inward.tolist(), (inward * -self.half_width).tolist(), strict=True)
        ]


def unit_rows(rows: Floats) -> Floats:
    return np.asarray(rows / np.linalg.norm(rows, axis=-1, keepdims=True))


def wavy_ground(half_width: float) -> Json:
    """A triangle mesh with cells of about 2 m, between the heights 0 and GROUND_TOP."""
    points = round(half_width) + 1
    x, y = np.meshgrid(*[np.linspace(-half_width, half_width, points)] * 2)
    z = GROUND_TOP * (1 + np.sin(x / 3) * np.cos(y / 4)) / 2
    low_corners = np.arange(points**2).reshape(points, points)[:-1, :-1].reshape(-1, 1, 1)
    halves = np.array([[0, 1, points + 1], [0, points + 1, points]])
    vertices, triangles = np.stack([x, y, z], axis=-1).reshape(-1, 3), (low_corners + halves).reshape(-1, 3)
    return {"type": "static", "shape": {"type": "mesh", "vertices": vertices.tolist(), "triangles": triangles.tolist()}}


def make_scene(shapes: list[Json], bodies: list[Json]) -> Json:
    """Sleep would hide creep and jitter. All else is at its default, which has no damping."""
    return {
        "settings": {"sleep": False},
        "shapes": {f"s{i}": shape for i, shape in enumerate(shapes)},
        "bodies": bodies,
    }


def pile(name: str, bodies: int) -> Workload:
    random = np.random.default_rng(SEED)
    grid = Bin.holding(bodies, SPACING[name])
    layer, row, column = np.indices((LAYERS, grid.side, grid.side)).reshape(3, -1)
    centres = grid.first_point + grid.spacing * np.stack([column, row, layer], axis=1)
    if name == "rocks":
        corners = unit_rows(random.normal(size=(ROCK_KINDS, ROCK_CORNERS, 3))) * ROCK_RADII
        shapes: list[Json] = [{"type": "hull", "points": points.tolist()} for points in corners]
        ground = wavy_ground(grid.half_width + 2)
        centres[:, 2] += GROUND_TOP
    else:
        shapes, ground = [PLAIN_SHAPES[name]], FLOOR
    centres += random.uniform(-JITTER, JITTER, centres.shape)
    kinds = random.integers(len(shapes), size=grid.bodies)
    moving = [{"shape": f"s{kind}", "position": centre.tolist()} for kind, centre in zip(kinds, centres, strict=True)]
    if name != "spheres":
        # Four normal deviates make a uniformly random rotation.
        for body, turn in zip(moving, unit_rows(random.normal(size=(grid.bodies, 4))), strict=True):
            body["orientation"] = turn.tolist()
    return Workload(make_scene(shapes, [ground, *grid.walls(), *moving]), grid.bodies, shapes, kinds, grid.half_width)


def pyramids(bodies: int) -> Workload:
    """Triangles of cubes, one cube thick, eight to a line."""
    triangle = [
        (PYRAMID_PITCH * (place + course / 2), course + 0.5)
        for course in range(PYRAMID_BASE)
        for place in range(PYRAMID_BASE - course)
    ]
    plots = [divmod(number, 8) for number in range(max(1, round(bodies / len(triangle))))]
    cubes = [
        {"shape": "s0", "position": [(PYRAMID_BASE + 5) * column + x, 4 * line, z]}
        for (line, column), (x, z) in itertools.product(plots, triangle)
    ]
    shapes = [PLAIN_SHAPES["pyramids"]]
    return Workload(make_scene(shapes, [FLOOR, *cubes]), len(cubes), shapes, np.zeros(len(cubes), np.int64), None)


def listed(name: str, bodies: int) -> Workload:
    """With about that many bodies: whole layers, or whole pyramids."""
    return pyramids(bodies) if name == "pyramids" else pile(name, bodies)


def filled(name: str, bodies: int) -> Workload:
    """As listed() but for the random numbers, in a file that stays small."""
    grid = Bin.holding(bodies, SPACING[name])
    fill = {
        "type": "grid",
        "shape": "s0",
        "count": [grid.side, grid.side, LAYERS],
        "position": grid.first_point,
        "spacing": grid.spacing,
        "jitter": JITTER,
        "random_rotation": name != "spheres",
        "seed": SEED,
    }
    shapes = [PLAIN_SHAPES[name]]
    scene = make_scene(shapes, [FLOOR, *grid.walls()]) | {"fills": [fill]}
    return Workload(scene, grid.bodies, shapes, np.zeros(grid.bodies, np.int64), grid.half_width)


def packed(name: str, bodies: int) -> Workload:
    """A volume fill whose spheres take up half of a cube."""
    shape = PLAIN_SHAPES[name]
    half = (np.pi / 3 * bodies) ** (1 / 3) * shape["radius"]
    region = {"shape": {"type": "box", "half_extents": [half] * 3}, "position": [0, 0, half]}
    fill = {"type": "volume", "shape": "s0", "count": bodies, "region": region, "seed": SEED}
    return Workload(make_scene([shape], [FLOOR]) | {"fills": [fill]}, bodies, [shape], np.zeros(bodies, np.int64), None)
