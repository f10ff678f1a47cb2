"""Steady flow from a flat-bottomed silo, against Beverloo's law. Lengths are in diameters."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from experiment import DIAMETER, GRAINS, GRAVITY, Floats, Frame, cylinder, simulate, turned

ORIFICES = (6.5, 8.0, 9.5, 11.0, 12.5)
SILO_RADIUS = 15.0
COUNT = 28000
FILLED_TO = 52.0
# s. The loose fill has settled by the first, and the bed is still deeper than two orifices at the second.
STEADY = (0.45, 0.95)

EXPONENT = 2.5
COEFFICIENT = 0.58
ANNULUS = 1.4


@dataclass(frozen=True)
class Discharge:
    orifice: float
    packing: float
    rate: float  # W / (bulk density · √g · d^2.5)

    @property
    def predicted(self) -> float:
        return float(COEFFICIENT * (self.orifice - ANNULUS) ** EXPONENT)


@dataclass(frozen=True)
class Fit:
    exponent: float  # with Beverloo's k
    coefficient: float  # these two with his exponent
    annulus: float


def packing_of(frame: Frame) -> float:
    """In a core that is clear of the walls, the orifice and the surface."""
    radius, bottom, top = SILO_RADIUS - 3, 8.0, 16.0
    x, y, z = frame.position.T
    inside = (np.hypot(x, y) < radius) & (z > bottom) & (z < top)
    return float(frame.volume[inside].sum() / (math.pi * radius**2 * (top - bottom)))


def measure(program: Path, orifice: float) -> Discharge:
    silo = turned([(orifice / 2, 0), (SILO_RADIUS, 0), (SILO_RADIUS, FILLED_TO + 2)])
    fill = {"type": "volume", "count": COUNT, "region": cylinder(SILO_RADIUS - 0.05, 0.01, FILLED_TO), **GRAINS}
    frames = [f for f in simulate(program, silo, {"fills": [fill]}, 0, STEADY[1], 9) if f.time >= STEADY[0]]
    held = [frame.volume[frame.position[:, 2] > 0].sum() for frame in frames]
    solid_flow = -np.polyfit([frame.time for frame in frames], held, 1)[0]
    packing = float(np.mean([packing_of(frame) for frame in frames]))
    return Discharge(orifice, packing, float(solid_flow / packing / math.sqrt(GRAVITY / DIAMETER)))


def fit(runs: list[Discharge]) -> Fit:
    orifices: Floats = np.array([run.orifice for run in runs])
    rates: Floats = np.array([run.rate for run in runs])
    slope, intercept = np.polyfit(orifices, rates ** (1 / EXPONENT), 1)
    exponent = np.polyfit(np.log(orifices - ANNULUS), np.log(rates), 1)[0]
    return Fit(float(exponent), float(slope**EXPONENT), float(-intercept / slope))
