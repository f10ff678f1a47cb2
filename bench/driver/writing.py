"""What frames, checkpoints and pictures cost, as wall times of whole commands."""

import json
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

from engines import Engine
from pairing import in_turns, ratio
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

        def timed(*commands: str) -> list[tuple[float, ...]]:
            return in_turns(repeats, *(partial(seconds, command) for command in commands))

        plain, dumping = timed("run scene.json", "run scene.json --out dump --every 2 --overwrite")
        seconds("run scene.json --checkpoint saved")
        later = timed("run --resume saved", "run --resume saved --checkpoint again", "render dump --out picture.png")
        resuming, saving, drawing = map(median, later)
        return {
            "seconds": median(plain),
            **ratio("with_frames", dumping, plain),
            "checkpoint_mb": Path(folder, "saved").stat().st_size / 1e6,
            "save_seconds": saving - resuming,
            "resume_seconds": resuming,
            "render_seconds": drawing,
        }
