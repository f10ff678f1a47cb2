"""The slope of a heap poured onto a dish until it spills over. Lengths are in diameters."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from experiment import GRAINS, Floats, cylinder, simulate, turned

RESISTANCES = (0.0, 0.05, 0.1, 0.2, 0.4, 0.8)
DISH_RADIUS = 14.0
RIM = 1.5
POURED_FROM = 15.0
COUNT = 4500
RATE = 800  # grains a second
FLANK = (4.0, 12.0)  # radii: past the crater that the stream makes, and short of the rim
SECTORS = 6


@dataclass(frozen=True)
class Heap:
    resistance: float
    angle: float  # degrees
    spread: float  # the standard deviation between sectors
    radii: Floats
    heights: Floats


def surface(position: Floats, radii: Floats) -> Floats:
    """The mean of the highest grains in each ring: as many as would cover it once."""
    distance = np.hypot(position[:, 0], position[:, 1])
    heights = []
    for radius in radii:
        ring = np.sort(position[np.abs(distance - radius) < 0.5, 2])
        heights.append(ring[-max(1, round(2 * math.pi * radius / SECTORS * 0.6)) :].mean())
    return np.array(heights)


def measure(program: Path, resistance: float) -> Heap:
    dish = turned([(0, 0), (DISH_RADIUS, 0), (DISH_RADIUS, RIM)])
    emitter = {"count": COUNT, "rate": RATE, "region": cylinder(4, POURED_FROM, POURED_FROM + 6), **GRAINS}
    seconds = COUNT / RATE + 1.5
    position = simulate(program, dish, {"emitters": [emitter]}, resistance, seconds, 10**6)[-1].position
    if position[:, 2].max() > POURED_FROM:
        raise SystemExit("the pour had not ended, so the heap is not at rest")
    radii: Floats = np.arange(2.0, DISH_RADIUS, dtype=np.float64)
    sector = np.floor((np.arctan2(position[:, 1], position[:, 0]) / (2 * math.pi) % 1) * SECTORS)
    profiles = np.array([surface(position[sector == k], radii) for k in range(SECTORS)])
    flank = (radii >= FLANK[0]) & (radii <= FLANK[1])
    angles = [math.degrees(math.atan(-np.polyfit(radii[flank], profile[flank], 1)[0])) for profile in profiles]
    return Heap(resistance, float(np.mean(angles)), float(np.std(angles)), radii, profiles.mean(axis=0))
