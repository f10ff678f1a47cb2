"""One Hertz-Mindlin bed that settles, in scree and in LAMMPS. docs/benchmark.md gives the method."""

import json
import math
import resource
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
from engines import Engine
from pairing import in_turns, ratio
from workloads import Floats, Json

WIDTH, STEP = 2e-3, 1e-5
GRAIN: Json = {"density": 2500, "friction": 0.5, "restitution": 0.5, "youngs_modulus": 1e7, "poisson_ratio": 0.3}
LAW = "hertz/material 1e7 0.5 0.3 tangential mindlin NULL 1.0 0.5 damping tsuji limit_damping"


def user_seconds(folder: Path, *command: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    result = subprocess.run([str(word) for word in command], cwd=folder, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise SystemExit(result.stderr + result.stdout[-1000:])
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before


class Bed:
    def __init__(self, scree: Engine, count: int, folder: Path) -> None:
        self.scree, self.count, self.folder = scree, count, folder
        self.half = 12 * WIDTH * math.sqrt(count / 10_000)
        self.top = count * math.pi / 6 * WIDTH**3 * 1.01 / 0.5 / (2 * self.half) ** 2

    def in_scree(self, steps: int, substeps: int) -> tuple[float, Floats]:
        """The time, and each grain's place and scale at the end."""
        half, top = self.half, self.top
        normals = [(0, 0, 1), (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)]
        walls = [
            {"shape": {"type": "plane", "normal": n}, "position": [-half * n[0], -half * n[1], 0]} for n in normals
        ]
        fill = {
            "type": "volume",
            "count": self.count,
            "material": "grain",
            "shape": {"type": "sphere", "radius": WIDTH / 2},
            "sizes": {"law": "uniform", "min": 0.9, "max": 1.1},
            "region": {"shape": {"type": "box", "half_extents": [half, half, top / 2]}, "position": [0, 0, top / 2]},
        }
        scene = {
            "settings": {"dt": STEP * substeps, "substeps": substeps, "contact_model": "hertz", "sleep": False},
            "materials": {"grain": GRAIN},
            "bodies": [{"type": "static", "material": "grain", **wall} for wall in walls],
            "fills": [fill],
        }
        (self.folder / "bed.json").write_text(json.dumps(scene))
        flags = (*self.scree.flags, "--threads", 1, "--out", "bed", "--overwrite", "--every", max(steps, 1))
        seconds = user_seconds(self.folder, self.scree.program, "run", "bed.json", "--steps", steps // substeps, *flags)
        with np.load(max(self.folder.glob("bed/frames/*.npz"))) as frame:
            return seconds, np.hstack([frame["position"], frame["scale"][:, :1]])[len(walls) :].astype(float)

    def in_lammps(self, start: Floats, steps: int) -> tuple[float, Floats]:
        """The time, and each grain's height at the end."""
        half = self.half
        atoms = "\n".join(
            f"{i + 1} 1 {WIDTH * s} {GRAIN['density']} {x} {y} {z}" for i, (x, y, z, s) in enumerate(start.tolist())
        )
        (self.folder / "bed.data").write_text(
            f"bed\n\n{self.count} atoms\n1 atom types\n{-half} {half} xlo xhi\n{-half} {half} ylo yhi\n"
            f"0 {self.top + 3 * WIDTH} zlo zhi\n\nAtoms # sphere\n\n{atoms}\n"
        )
        (self.folder / "bed.in").write_text(f"""units si
atom_style sphere
boundary f f f
newton off
comm_modify vel yes
read_data bed.data
pair_style granular
pair_coeff * * {LAW}
neighbor {0.1 * WIDTH} bin
neigh_modify delay 0 every 1 check yes
timestep {STEP}
fix move all nve/sphere
fix pull all gravity 9.81 vector 0 0 -1
fix x all wall/gran granular {LAW} xplane {-half} {half}
fix y all wall/gran granular {LAW} yplane {-half} {half}
fix z all wall/gran granular {LAW} zplane 0 NULL
run {steps}
write_dump all custom bed.dump z
""")
        return user_seconds(self.folder, "lmp", "-in", "bed.in"), np.loadtxt(self.folder / "bed.dump", skiprows=9)


def race(scree: Engine, count: int, steps: int, repeats: int) -> Iterator[Json]:
    with tempfile.TemporaryDirectory() as folder:
        bed = Bed(scree, count, Path(folder))
        idle, start = bed.in_scree(0, 1)
        their_idle = bed.in_lammps(start, 0)[0]
        cases = (1, 20, 500)
        theirs, *ours = in_turns(
            repeats, partial(bed.in_lammps, start, steps), *(partial(bed.in_scree, steps, one) for one in cases)
        )
        their_times = [seconds - their_idle for seconds, _ in theirs]
        for substeps, runs in zip(cases, ours, strict=True):
            times = [seconds - idle for seconds, _ in runs]
            yield {
                "bodies": count,
                "substeps": substeps,
                "seconds": median(times),
                "lammps_seconds": median(their_times),
                **ratio("share_of_lammps", times, their_times),
                "height_mm": f"{1e3 * runs[0][1][:, 2].mean():.2f}",
                "lammps_height_mm": f"{1e3 * theirs[0][1].mean():.2f}",
            }
