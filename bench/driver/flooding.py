"""A dam break in scree and in SPlisHSPlasH, and a wide pool in scree alone. docs/benchmark.md gives the method."""

import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from engines import Engine, run
from pairing import ratio
from scipy.spatial import KDTree  # type: ignore[import-not-found, import-untyped, unused-ignore]
from workloads import Floats, Json, Workload

SPACING, RATE, FRAME_EVERY, POOL_DEPTH = 0.025, 60, 3, 20
SPLASH: Json = {
    "particleRadius": SPACING / 2,
    "gravitation": [0, 0, -9.81],
    "simulationMethod": 4,
    "timeStepSize": 0.001,
    "cflMethod": 1,
    "cflFactor": 1.5,
    "cflMaxTimeStepSize": 0.0035,
    "DFSPH": {"maxError": 0.065, "maxIterations": 400, "enableDivergenceSolver": False},
}
PEERS = {"SPlisHSPlasH, mesh walls": 3, "SPlisHSPlasH, particle walls": 0}  # its boundary methods
GAP = 0.6  # spacings, by which its walls stand back. A block that starts compressed bursts.
PATIENCE = 30  # times scree's time
BOX_FACES = "1 2 4,1 4 3,5 7 8,5 8 6,1 5 6,1 6 2,3 4 8,3 8 7,1 3 7,1 7 5,2 6 8,2 8 4"


def cubic_spline(q: Floats) -> Floats:
    return np.asarray(((2 - q) ** 3 / 4 - np.maximum(1 - q, 0) ** 3) / np.pi)


def scree_spline(q: Floats) -> Floats:
    terms = [0, 0, 0.037789, -0.147505, 0.621607, -0.695136, 0.556511]
    return np.asarray(np.polynomial.polynomial.polyval(np.maximum(1 - (q / 1.92) ** 2, 0), terms))


@dataclass(frozen=True)
class Flow:
    seconds: float
    substeps: int
    iterations: int
    times: Floats
    frames: Floats
    spline: Callable[[Floats], Floats]  # by which its engine measures density


@dataclass(frozen=True)
class Tank:
    """A block of water in the corner of a closed box. Both sizes are in particles."""

    block: Floats
    box: Floats

    @staticmethod
    def dam(count: int) -> "Tank":
        block = np.round(np.array([20, 25, 40]) * (count / 20_000) ** (1 / 3))
        return Tank(block, block * [4, 1, 1.5])

    @staticmethod
    def pool(count: int) -> "Tank":
        side = round((count / POOL_DEPTH) ** 0.5)
        block = np.array([side, side, POOL_DEPTH], dtype=float)
        return Tank(block, block * [1, 1, 2])

    def workload(self) -> Workload:
        half = (SPACING * self.block / 2).tolist()
        walls = [
            {"type": "static", "shape": {"type": "plane", "normal": normal.tolist()}, "position": place.tolist()}
            for axis in np.eye(3)
            for normal, place in ((axis, 0 * axis), (-axis, SPACING * self.box * axis))
        ]
        water = {
            "region": {"shape": {"type": "box", "half_extents": half}, "position": half},
            "spacing": SPACING,
            "material": {"density": 1000, "viscosity": 1e-3},
        }
        scene = {"settings": {"dt": 1 / RATE}, "bodies": walls, "liquids": [water]}
        return Workload(scene, int(self.block.prod()), [], np.zeros(0, np.int64), None)

    def compression(self, flow: Flow) -> list[float]:
        """In each frame, the mean excess of density of the particles whose kernels reach no wall."""
        means = []
        for places in flow.frames[1:]:
            pairs = KDTree(places).query_pairs(2 * SPACING, output_type="ndarray")
            q = np.linalg.norm(places[pairs[:, 0]] - places[pairs[:, 1]], axis=1) / SPACING
            density = flow.spline(np.zeros(1)) + np.bincount(pairs.ravel(), flow.spline(q).repeat(2), len(places))
            inner = (np.minimum(places, SPACING * self.box - places) > 2 * SPACING).all(axis=1)
            means.append(float(np.maximum(density[inner] - 1, 0).mean()) if inner.any() else 0)
        return means

    def judge(self, flow: Flow, seconds: float) -> Json:
        width = SPACING * self.block[0]
        when = min(seconds, 2.5 * (width / (2 * 9.81)) ** 0.5)  # before it meets the far wall
        fronts = np.quantile(flow.frames[:, :, 0], 0.998, axis=1) + SPACING / 2
        compression, last = self.compression(flow), flow.frames[-1]
        return {
            "substeps": flow.substeps,
            "iterations": flow.iterations / flow.substeps,
            "compression_percent": 100 * statistics.mean(compression),
            "worst_compression_percent": 100 * max(compression),
            "front": np.interp(when, flow.times, fronts) / width,
            "height_mm": 1e3 * np.interp(seconds, flow.times, flow.frames[:, :, 2].mean(axis=1)),
            "lost": int((~(np.minimum(last, SPACING * self.box - last) > -SPACING).all(axis=1)).sum()),
        }


def in_scree(scree: Engine, tank: Tank, steps: int, threads: int) -> Flow:
    with tempfile.TemporaryDirectory() as folder:
        flags = (*scree.flags, "--out", f"{folder}/out", "--every", str(FRAME_EVERY))
        stats = run(Engine(scree.name, scree.program, flags), tank.workload(), steps, threads).stats
        frames = [dict(np.load(file)) for file in sorted(Path(folder).glob("out/frames/*.npz"))]
    times, places = (np.array([frame[key] for frame in frames], float) for key in ("time", "liquid_position"))
    cost = stats["step_seconds"], stats["liquid_substeps"], stats["liquid_iterations"]
    return Flow(*cost, times, places, scree_spline)


def in_splash(peer: str, tank: Tank, ours: Flow, threads: int) -> Flow:
    """From the same start, to the same times."""
    print(f"{peer}: particles {len(ours.frames[0]):,}, threads {threads}", file=sys.stderr)
    corners = itertools.product(*((-SPACING * GAP, SPACING * (side + GAP)) for side in tank.box))
    mesh = [f"v {x} {y} {z}" for x, y, z in corners] + [f"f {face}" for face in BOX_FACES.split(",")]
    cells = [max(int(tank.box.max()) // 4, 20)] * 3
    scene = {
        "Configuration": SPLASH | {"boundaryHandlingMethod": PEERS[peer]},
        "Materials": [{"id": "Fluid", "viscosityMethod": 0, "maxEmitterParticles": 0}],
        "RigidBodies": [{"geometryFile": "tank.obj", "mapInvert": True, "mapResolution": cells, "samplingMode": 1}],
        "FluidBlocks": [{"start": [0, 0, 0], "end": (SPACING * (tank.block + 1)).tolist()}],
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "tank.obj").write_text("\n".join(mesh) + "\n")
        (folder / "splash.json").write_text(json.dumps(scene))
        np.savez(folder / "start.npz", places=ours.frames[0], times=ours.times)
        command = [sys.executable, str(Path(__file__).with_name("splash_peer.py")), name]
        environment = os.environ | {"OMP_NUM_THREADS": str(threads)}
        limit = 60 + PATIENCE * ours.seconds
        try:
            result = subprocess.run(
                command, cwd=name, env=environment, capture_output=True, text=True, check=False, timeout=limit
            )
        except subprocess.TimeoutExpired:
            raise SystemExit(f"{peer} had not ended after {limit:.0f} s, so its water has probably burst") from None
        if result.returncode != 0:
            raise SystemExit(f"{result.stdout[-1000:]}{result.stderr}{peer} failed with status {result.returncode}")
        with np.load(folder / "end.npz") as end:
            cost = float(end["seconds"]), int(end["substeps"]), int(end["iterations"])
            return Flow(*cost, end["times"], end["frames"].astype(float), cubic_spline)


def race(scree: Engine, count: int, steps: int, threads: int, repeats: int) -> Iterator[Json]:
    tank, rounds = Tank.dam(count), []
    for _ in range(repeats):
        ours = in_scree(scree, tank, steps, threads)
        rounds.append({scree.name: ours} | {peer: in_splash(peer, tank, ours, threads) for peer in PEERS})
    for engine, flow in rounds[0].items():
        times = [flows[engine].seconds for flows in rounds]
        yield {
            "particles": len(flow.frames[0]),
            "steps": steps,
            "engine": engine,
            "stepping_seconds": statistics.median(times),
            **ratio("over_scree", times, (flows[scree.name].seconds for flows in rounds)),
            **tank.judge(flow, steps / RATE),
        }
