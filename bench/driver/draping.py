"""A cloth over a ball in scree and in MuJoCo, and a wide one in scree alone. docs/benchmark.md gives the method."""

import itertools
import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from engines import Engine, run
from numpy.typing import NDArray
from pairing import ratio
from scipy.spatial import KDTree  # type: ignore[import-not-found, import-untyped, unused-ignore]
from workloads import FLOOR, Floats, Json, Workload

Indices = NDArray[np.int64]

RATE, FRAME_EVERY = 60, 3
MATERIAL = {"density": 200, "youngs_modulus": 1e6, "poisson_ratio": 0.3, "friction": 0.5}
SOFTER = MATERIAL | {"youngs_modulus": 3e5}  # in scree, its mean stretch is near that of MATERIAL in MuJoCo
THICKNESS, BALL_RADIUS, BALL_HEIGHT = 1e-3, 0.15, 0.25
START = (-0.47, -0.48, 0.5)  # of the cloth's corner. It is off centre, so that its folds are uneven.
WIDE_CELLS, BUMP = 31, 0.05  # the wide cloth's cells in a metre, and how far its balls stand out of the ground
SUBSTEPS = (1, 2, 4, 8, 16, 32)  # those that MuJoCo may take
PATIENCE = 30  # times scree's time


@dataclass(frozen=True)
class Peer:
    name: str
    ipc: bool = False
    converged: bool = False  # whether a warning of an unconverged solve counts as unstable


PEERS = (Peer("MuJoCo"), Peer("MuJoCo, no warnings", converged=True), Peer("MuJoCo, IPC", ipc=True))


@dataclass(frozen=True)
class Drape:
    seconds: float
    substeps: int  # in all
    frames: Floats
    warnings: int = 0


@dataclass(frozen=True)
class Sheet:
    """A level square, with alternating diagonals."""

    points: Floats
    triangles: Indices
    edges: Indices

    @staticmethod
    def of(side: int, width: float, corner: tuple[float, float, float]) -> "Sheet":
        row, column = np.divmod(np.arange(side * side), side)
        points = np.column_stack([column, row, 0 * row]) * width / (side - 1) + corner
        cells = np.flatnonzero(np.maximum(row, column) < side - 1)
        splits = np.array([[0, 1, side + 1, 0, side + 1, side], [0, 1, side, 1, side + 1, side]])
        triangles = (cells[:, None] + splits[(row + column)[cells] % 2]).reshape(-1, 3)
        return Sheet(points, triangles, np.unique(np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)), axis=0))

    def over(self, balls: list[list[float]], material: Json = MATERIAL, speed: float = 0) -> Workload:
        ball = {"type": "static", "shape": {"type": "sphere", "radius": BALL_RADIUS}}
        mesh = {"type": "mesh", "vertices": self.points.tolist(), "triangles": self.triangles.tolist()}
        scene = {
            "settings": {"dt": 1 / RATE},
            "bodies": [FLOOR, *(ball | {"position": place} for place in balls)],
            "cloths": [{"shape": mesh, "material": material, "thickness": THICKNESS, "velocity": [0, 0, -speed]}],
        }
        return Workload(scene, len(self.points), [], np.zeros(0, np.int64), None)

    def lengths(self, places: Floats) -> Floats:
        return np.asarray(np.linalg.norm(places[self.edges[:, 0]] - places[self.edges[:, 1]], axis=1))

    def crossings(self, places: Floats) -> int:
        """How often an edge passes through a triangle with which it shares no node."""

        def side(a: Floats, b: Floats, c: Floats, d: Floats) -> Floats:
            return np.asarray(np.sign((np.cross(b - a, c - a) * (d - a)).sum(axis=1)))

        middles, centres = (KDTree(places[nodes].mean(axis=1)) for nodes in (self.edges, self.triangles))
        reach = (1 / 2 + 2 / 3) * self.lengths(places).max()
        near = middles.sparse_distance_matrix(centres, reach, output_type="ndarray")
        edges, triangles = self.edges[near["i"]], self.triangles[near["j"]]
        apart = (edges[:, :, None] != triangles[:, None]).all(axis=(1, 2))
        (p, q), (a, b, c) = places[edges[apart].T], places[triangles[apart].T]
        within = np.abs(side(p, q, a, b) + side(p, q, b, c) + side(p, q, c, a)) == 3
        return int((within & (side(a, b, c, p) * side(a, b, c, q) < 0)).sum())

    def judge(self, drape: Drape) -> Json:
        frames = drape.frames[1:]
        stretch = np.maximum(np.array([self.lengths(places) for places in frames]) / self.lengths(self.points) - 1, 0)
        return {
            "stretch_percent": 100 * stretch.mean(),
            "worst_stretch_percent": 100 * stretch.max(),
            "crossings": max(self.crossings(frames[k]) for k in range(len(frames))),
            "under_ground_mm": 1e3 * max(0, -frames[:, :, 2].min()),
            "height_mm": 1e3 * frames[-1, :, 2].mean(),
            "warnings": drape.warnings,
        }


def in_scree(scree: Engine, workload: Workload, steps: int, threads: int) -> Drape:
    with tempfile.TemporaryDirectory() as folder:
        flags = (*scree.flags, "--out", f"{folder}/out", "--every", str(FRAME_EVERY))
        stats = run(Engine(scree.name, scree.program, flags), workload, steps, threads).stats
        frames = [dict(np.load(file))["node_position"] for file in sorted(Path(folder).glob("out/frames/*.npz"))]
    return Drape(stats["step_seconds"], stats["soft_substeps"], np.array(frames, float))


def flex_model(peer: Peer, sheet: Sheet, substeps: int) -> str:
    points, triangles = (" ".join(map(str, array.ravel().tolist())) for array in (sheet.points, sheet.triangles))
    return f"""<mujoco>
  <option timestep="{1 / (RATE * substeps)}" integrator="discrete" solver="CG" tolerance="1e-6"/>
  <size memory="{100 * len(sheet.points)}K"/>
  <default><geom friction="{MATERIAL["friction"]}"/></default>
  <worldbody>
    <geom type="plane" size="0 0 1"/>
    <geom type="sphere" size="{BALL_RADIUS}" pos="0 0 {BALL_HEIGHT}"/>
    <flexcomp name="cloth" type="direct" dim="2" point="{points}" element="{triangles}" radius="0.002"
              mass="{MATERIAL["density"] * THICKNESS}">
      <contact selfcollide="auto" friction="{MATERIAL["friction"]}" ipc="{str(peer.ipc).lower()}"/>
      <elasticity young="{MATERIAL["youngs_modulus"]}" poisson="{MATERIAL["poisson_ratio"]}" thickness="{THICKNESS}"
                  elastic2d="both" damping="1e-3"/>
    </flexcomp>
  </worldbody>
</mujoco>"""


def in_mujoco(peer: Peer, sheet: Sheet, steps: int, least_substeps: int, threads: int, limit: float) -> Drape:
    """With the fewest substeps that are stable."""
    for substeps in SUBSTEPS[SUBSTEPS.index(least_substeps) :]:
        print(f"{peer.name}: nodes {len(sheet.points):,}, substeps {substeps}, threads {threads}", file=sys.stderr)
        plan = {"steps": steps, "substeps": substeps, "every": FRAME_EVERY, "threads": threads}
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "flex.xml").write_text(flex_model(peer, sheet, substeps))
            (folder / "plan.json").write_text(json.dumps(plan | {"converged": peer.converged}))
            command = [sys.executable, str(Path(__file__).with_name("flex_peer.py")), name]
            try:
                result = subprocess.run(command, cwd=name, capture_output=True, text=True, check=False, timeout=limit)
            except subprocess.TimeoutExpired:
                raise SystemExit(f"{peer.name} had not ended after {limit:.0f} s; try fewer --steps") from None
            if result.returncode != 0:
                raise SystemExit(f"{result.stderr[-1000:]}{peer.name} failed with status {result.returncode}")
            if (folder / "end.npz").exists():
                with np.load(folder / "end.npz") as end:
                    return Drape(float(end["seconds"]), steps * substeps, end["frames"], int(end["warnings"]))
    raise SystemExit(f"{peer.name} is not stable even with {SUBSTEPS[-1]} substeps")


def race(scree: Engine, nodes: int, steps: int, threads: int, repeats: int) -> Iterator[Json]:
    sheet = Sheet.of(max(round(nodes**0.5), 3), 1, START)
    substeps = dict.fromkeys(PEERS, SUBSTEPS[0])
    rounds = []
    for _ in range(repeats):
        ours, softer = (
            in_scree(scree, sheet.over([[0, 0, BALL_HEIGHT]], material), steps, threads)
            for material in (MATERIAL, SOFTER)
        )
        drapes = {scree.name: ours, f"{scree.name}, softer": softer}
        for peer in PEERS:
            if peer.converged and not drapes[PEERS[0].name].warnings:
                continue  # it would be the same run
            drapes[peer.name] = in_mujoco(peer, sheet, steps, substeps[peer], threads, 60 + PATIENCE * ours.seconds)
            substeps[peer] = drapes[peer.name].substeps // steps
        rounds.append(drapes)
    for engine, drape in rounds[0].items():
        times = [drapes[engine].seconds for drapes in rounds if engine in drapes]
        yield {
            "nodes": len(sheet.points),
            "steps": steps,
            "engine": engine,
            "substeps": drape.substeps,
            "stepping_seconds": statistics.median(times),
            **ratio("over_scree", times, (drapes[scree.name].seconds for drapes in rounds if engine in drapes)),
            **sheet.judge(drape),
        }


def wide_cloth(nodes: int) -> Workload:
    """Whole metres of it, about to land on ground that has the top of a ball in each square metre."""
    width = max(round(nodes**0.5 / WIDE_CELLS), 1)
    balls = [[x + 0.5, y + 0.5, BUMP - BALL_RADIUS] for x, y in itertools.product(range(width), repeat=2)]
    return Sheet.of(width * WIDE_CELLS + 1, width, (0, 0, BUMP + 0.005)).over(balls, speed=1)
