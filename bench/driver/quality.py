"""How well a pile has come to rest, from its first and last frames alone."""

from dataclasses import dataclass

import numpy as np
from separation import Polytopes, near_pairs
from workloads import Floats, Workload

TOUCHING_GAP = 0.001
FALLEN_DISTANCE = 0.5
MOST_PAIRS_MEASURED = 10_000


@dataclass(frozen=True)
class Frame:
    """Of the dynamic bodies."""

    position: Floats
    orientation: Floats
    velocity: Floats


@dataclass(frozen=True)
class Contacts:
    depths: Floats
    """Of the pairs that may touch, or of a sample of them. Negative where they are apart."""
    pairs: int
    """That may touch."""
    lowest_point: float


def sphere_contacts(radius: float, frame: Frame) -> Contacts:
    a, b = near_pairs(frame.position, 2 * radius + TOUCHING_GAP).T
    depths = 2 * radius - np.linalg.norm(frame.position[a] - frame.position[b], axis=1)
    return Contacts(depths, len(depths), float(frame.position[:, 2].min()) - radius)


def polytope_contacts(workload: Workload, frame: Frame) -> Contacts:
    solids = Polytopes.posed(workload.shapes, workload.kinds, frame.position, frame.orientation)
    near = near_pairs(frame.position, 2 * solids.radius + TOUCHING_GAP)
    close = near[solids.face_depths(near) > -TOUCHING_GAP]
    sample = np.random.default_rng(0).permutation(close)[:MOST_PAIRS_MEASURED]
    return Contacts(solids.depths(sample), len(close), float(solids.corners[..., 2].min()))


def count_lost(workload: Workload, first: Frame, last: Frame) -> int:
    if workload.bin_half_width is None:
        return int((np.linalg.norm(last.position - first.position, axis=1) > FALLEN_DISTANCE).sum())
    outside = (np.abs(last.position[:, :2]) > workload.bin_half_width).any(axis=1)
    return int((outside | (last.position[:, 2] < 0)).sum())


def judge(workload: Workload, first: Frame, last: Frame) -> dict[str, float]:
    shape = workload.shapes[0]
    is_sphere = shape["type"] == "sphere"
    contacts = sphere_contacts(shape["radius"], last) if is_sphere else polytope_contacts(workload, last)
    overlaps = contacts.depths[contacts.depths > 0]
    touching_share = int((contacts.depths > -TOUCHING_GAP).sum()) / max(len(contacts.depths), 1)
    return {
        "overlap_mean_mm": 1e3 * float(overlaps.mean()) if len(overlaps) else 0.0,
        "overlap_p99_mm": 1e3 * float(np.percentile(overlaps, 99)) if len(overlaps) else 0.0,
        "rms_speed_mm_s": 1e3 * float(np.linalg.norm(last.velocity) / np.sqrt(workload.bodies)),
        "floor_mm": -1e3 * contacts.lowest_point,
        "touching": touching_share * contacts.pairs / workload.bodies,
        "lost": count_lost(workload, first, last),
    }
