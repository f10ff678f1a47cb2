"""What frames, checkpoints and pictures cost, as wall times of whole commands."""

import json
import subprocess
import tempfile
import time
from pathlib import Path

from engines import Engine
from workloads import Json, Workload


def costs(scree: Engine, workload: Workload, steps: int, threads: int, repeats: int) -> Json:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "scene.json").write_text(json.dumps(workload.scene))

        def seconds(command: str) -> float:
            words = [str(scree.program), *command.split(), "--threads", str(threads)]
            if command.startswith("run"):
                words += [*scree.flags, "--steps", str(steps)]
            start = time.perf_counter()
            result = subprocess.run(words, cwd=folder, stderr=subprocess.PIPE, text=True, check=False)
            if result.returncode != 0:
                raise SystemExit(result.stderr)
            return time.perf_counter() - start

        def quickest(*commands: str) -> list[float]:
            rounds = [[seconds(command) for command in commands] for _ in range(repeats)]
            return [min(times) for times in zip(*rounds, strict=True)]

        plain, dumping = quickest("run scene.json", "run scene.json --out dump --every 2 --overwrite")
        seconds("run scene.json --checkpoint saved")
        resuming, saving, drawing = quickest(
            "run --resume saved", "run --resume saved --checkpoint again", "render dump --out picture.png"
        )
        return {
            "seconds": plain,
            "dump_percent": 100 * (dumping / plain - 1),
            "checkpoint_mb": Path(folder, "saved").stat().st_size / 1e6,
            "save_seconds": saving - resuming,
            "resume_seconds": resuming,
            "render_seconds": drawing,
        }
