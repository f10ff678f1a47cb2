"""Chains of ball joints that swing, and how far they stretch. docs/benchmark.md describes them."""

import math
from dataclasses import dataclass

import numpy as np
from quality import Frame
from workloads import SEED, Floats, Json, Workload, make_scene

LINKS = 10
LINK_LENGTH = 1.0
LINK: Json = {"type": "capsule", "radius": 0.1, "half_height": 0.4}
RELEASE_DEGREES = (30, 60)
PITCH = 2 * LINKS * LINK_LENGTH + 1
"""Between hooks, so that no two chains can meet."""
SAMPLES = 12


def long_axes(orientation: Floats) -> Floats:
    """Where each quaternion takes z."""
    x, y, z, w = np.moveaxis(orientation, -1, 0)
    return np.stack([2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)], axis=-1)


@dataclass(frozen=True)
class Chains:
    hooks: Floats
    turns: Floats
    """Of each chain's links as it is released. Their z points up the chain."""

    @staticmethod
    def of(bodies: int) -> "Chains":
        """The hooks fill a cube about the origin, where positions are least rounded."""
        count = max(1, round(bodies / LINKS))
        side = math.ceil(count ** (1 / 3))
        hooks = PITCH * (np.indices((side, side, side)).reshape(3, -1)[::-1].T[:count] - (side - 1) / 2)
        random = np.random.default_rng(SEED)
        half_tilt = np.radians(random.uniform(*RELEASE_DEGREES, count)) / 2
        bearing = random.uniform(0, 2 * np.pi, count)
        sine = np.sin(half_tilt)
        turns = np.stack([sine * np.cos(bearing), sine * np.sin(bearing), np.zeros(count), np.cos(half_tilt)], axis=1)
        return Chains(hooks, turns)

    def workload(self, substeps: int | None) -> Workload:
        bodies: list[Json] = []
        joints: list[Json] = []
        for hook, turn, up in zip(self.hooks, self.turns, LINK_LENGTH * long_axes(self.turns), strict=True):
            for link in range(LINKS):
                above = {"b": len(bodies) - 1} if link > 0 else {}
                joints.append({"type": "ball", "a": len(bodies), **above, "anchor": (hook - link * up).tolist()})
                centre = hook - (link + 0.5) * up
                bodies.append({"shape": "s0", "position": centre.tolist(), "orientation": turn.tolist()})
        scene = make_scene([LINK], bodies) | {"joints": joints}
        if substeps:
            scene["settings"]["substeps"] = substeps
        return Workload(scene, len(bodies), [LINK], np.zeros(len(bodies), np.int64), None)

    def gaps(self, frame: Frame) -> Floats:
        """Between the top of each link and its hook, or the bottom of the link above."""
        centres = frame.position.reshape(-1, LINKS, 3)
        halves = LINK_LENGTH / 2 * long_axes(frame.orientation).reshape(-1, LINKS, 3)
        held_at = np.concatenate([self.hooks[:, None], (centres - halves)[:, :-1]], axis=1)
        return np.asarray(np.linalg.norm(centres + halves - held_at, axis=-1))

    def judge(self, frames: list[Frame]) -> dict[str, float]:
        """The first frame is as the chains were made, and does not count."""
        gaps = np.stack([self.gaps(frame) for frame in frames[1:]])
        speeds = np.linalg.norm([frame.velocity for frame in frames[1:]], axis=-1)
        return {
            "gap_mean_mm": 1e3 * float(gaps.mean()),
            "gap_worst_mm": 1e3 * float(gaps.max()),
            "rms_speed_m_s": float(np.sqrt(np.mean(speeds**2))),
        }
