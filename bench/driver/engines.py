"""Runs a workload through scree or the Jolt peer, which take the same flags."""

import json
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from quality import Frame
from workloads import Json, Workload


@dataclass(frozen=True)
class Engine:
    name: str
    program: Path
    flags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Run:
    stats: Json
    wall_seconds: float
    """Of the whole process."""
    peak_resident_bytes: int
    frames: list[Frame]
    """From the first to the last, if they were asked for."""

    @property
    def ms_per_step(self) -> float:
        return 1e3 * float(self.stats["step_seconds"]) / int(self.stats["steps"])


def read_frames(file: Path, moving: int) -> list[Frame]:
    rows = np.loadtxt(file, delimiter=",", skiprows=1)
    if not np.isfinite(rows).all():
        raise SystemExit("the frames hold NaN or infinity")
    frames = rows.reshape(len(np.unique(rows[:, 0])), -1, rows.shape[1])[:, -moving:]
    return [Frame(frame[:, 2:5], frame[:, 5:9], frame[:, 9:12]) for frame in frames]


def run(engine: Engine, workload: Workload, steps: int, threads: int, frame_every: int | None = None) -> Run:
    print(f"{engine.name}: bodies {workload.bodies:,}, steps {steps}, threads {threads}", file=sys.stderr)
    with tempfile.TemporaryDirectory() as folder:
        scene, stats, frames, peak = (Path(folder, name) for name in ("scene.json", "stats.json", "frames.csv", "peak"))
        scene.write_text(json.dumps(workload.scene))
        # Through GNU time, as Linux would count this process's own peak in that of its child.
        command = ["time", "--format=%M", f"--output={peak}", str(engine.program), "run", str(scene), *engine.flags]
        command += ["--steps", str(steps), "--threads", str(threads), "--stats", str(stats)]
        if frame_every:
            command += ["--csv", str(frames), "--every", str(frame_every)]
        start = time.perf_counter()
        result = subprocess.run(command, stderr=subprocess.PIPE, text=True, check=False)
        wall_seconds = time.perf_counter() - start
        if result.returncode != 0:
            raise SystemExit(f"{result.stderr}{engine.name} failed with exit status {result.returncode}")
        return Run(
            json.loads(stats.read_text()),
            wall_seconds,
            1024 * int(peak.read_text()),
            read_frames(frames, workload.bodies) if frame_every else [],
        )
