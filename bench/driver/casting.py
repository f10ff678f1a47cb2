"""Casts the same rays into the same settled pile with each engine, and compares the hits."""

import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from engines import Engine
from pairing import in_turns
from quality import Frame
from workloads import SEED, Floats, Json, Workload, unit_rows

CLEARANCE = 10.0
AGREEING_DISTANCE = 0.002


@dataclass(frozen=True)
class Casts:
    times: dict[str, float]
    body: Floats
    """-1 for a miss."""
    distance: Floats


@dataclass(frozen=True)
class Pile:
    workload: Workload
    frame: Frame

    @property
    def first_moving(self) -> int:
        return len(self.workload.scene["bodies"]) - self.workload.bodies

    def scene(self) -> Json:
        bodies = self.workload.scene["bodies"]
        poses = zip(self.frame.position.tolist(), self.frame.orientation.tolist(), strict=True)
        moved = [
            body | {"position": position, "orientation": orientation}
            for body, (position, orientation) in zip(bodies[self.first_moving :], poses, strict=True)
        ]
        return self.workload.scene | {"bodies": bodies[: self.first_moving] + moved}

    def ray_sets(self, count: int) -> dict[str, Floats]:
        """Rows of an origin, a unit direction and a length, in no order."""
        random = np.random.default_rng(SEED)
        low, high = self.frame.position.min(axis=0), self.frame.position.max(axis=0)
        above, targets, within = random.uniform(low, high, (3, count, 3))
        above[:, 2] = high[2] + CLEARANCE
        lengths = np.full((count, 1), np.linalg.norm(high - low) + CLEARANCE)
        return {
            "above": np.hstack([above, unit_rows(targets - above), lengths]),
            "within": np.hstack([within, unit_rows(random.normal(size=(count, 3))), lengths]),
        }

    def worst_error_mm(self, rays: Floats, casts: Casts) -> float | None:
        """How far from its sphere's surface a hit from outside lies. Other shapes are not measured."""
        shape = self.workload.shapes[0]
        if shape["type"] != "sphere":
            return None
        struck = (casts.body >= self.first_moving) & (casts.distance > 0)
        points = rays[struck, :3] + rays[struck, 3:6] * casts.distance[struck, None]
        centres = self.frame.position[casts.body[struck].astype(int) - self.first_moving]
        return 1e3 * float(np.abs(np.linalg.norm(points - centres, axis=1) - shape["radius"]).max(initial=0))


def cast(engine: Engine, scene: Path, rays: Path, threads: int) -> Casts:
    print(f"{engine.name}: rays, threads {threads}", file=sys.stderr)
    hits = rays.with_name("hits")
    command = [str(engine.program), "rays", str(scene), str(rays), str(hits), str(threads), *engine.flags]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise SystemExit(f"{result.stderr}{engine.name} failed with exit status {result.returncode}")
    body, distance = np.fromfile(hits).reshape(-1, 5).T[:2].copy()
    return Casts(json.loads(result.stdout), body, distance)


def race(engines: list[Engine], pile: Pile, rays: Floats, threads: int, repeats: int) -> list[tuple[Casts, ...]]:
    """Each engine's rounds."""
    with tempfile.TemporaryDirectory() as folder:
        scene_file, ray_file = Path(folder, "scene.json"), Path(folder, "rays")
        scene_file.write_text(json.dumps(pile.scene()))
        rays.tofile(ray_file)
        return in_turns(repeats, *(partial(cast, engine, scene_file, ray_file, threads) for engine in engines))


def times(rounds: tuple[Casts, ...], key: str) -> list[float]:
    return [casts.times[key] for casts in rounds]


def agreement(a: Casts, b: Casts) -> float:
    """The share of rays that both miss, or that hit at nearly one distance. Bodies overlap, so ids may differ."""
    return float(np.mean(((a.body < 0) == (b.body < 0)) & (np.abs(a.distance - b.distance) <= AGREEING_DISTANCE)))
