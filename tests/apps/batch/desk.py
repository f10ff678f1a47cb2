"""A folder with a small scene, in which a test runs the program as a user would."""

import contextlib
import csv
import json
import os
import signal
import subprocess
import time
from pathlib import Path

BOX = {"type": "box", "half_extents": [0.2, 0.1, 0.05]}
SCENE = {
    "settings": {"steps": 12},
    "materials": {"rock": {"friction": 0.6}},
    "bodies": [
        {"type": "static", "shape": {"type": "plane"}},
        {"name": "ball", "shape": {"type": "sphere", "radius": 0.1}, "position": [-1, 0, 0.1], "velocity": [2, 0, 0]},
    ],
    "fills": [
        {"type": "grid", "shape": BOX, "material": "rock", "count": [2, 1, 1], "spacing": 0.6}
        | {"position": [0, 0, 0.23], "velocity": [1, 0, -1], "random_rotation": True}
    ],
}
SEEDS = {"fills.0.seed": list(range(8))}
ENDLESS = 10**12
# Only a test that has already failed waits this long.
PATIENCE = 300


def children_of(pid):
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            if int(stat.read_text().rpartition(")")[2].split()[1]) == pid:
                found.append(int(stat.parent.name))
    return found


class Desk:
    def __init__(self, program, folder):
        self.program, self.folder = Path(program).resolve(), folder
        self.environment = dict(os.environ)
        self.processes = []
        self.write("scene.json", SCENE)

    def __truediv__(self, name):
        return self.folder / name

    def write(self, name, content):
        (self / name).write_text(json.dumps(content))

    def sweep(self, vary):
        self.write("sweep.json", {"scene": "scene.json", "vary": vary})

    def spawn(self, *command, env=None, **options):
        options = {"cwd": self.folder, "env": self.environment | (env or {}), "text": True} | options
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self.processes.append(subprocess.Popen(list(map(str, command)), **pipes, **options))
        return self.processes[-1]

    def start(self, *flags, out="out", sweep="sweep.json", launcher=(), **options):
        command = [self.program, "batch", sweep, "--out", out, "--backend=cpu", "--threads=1", *flags]
        return self.spawn(*launcher, *command, **options)

    def finish(self, process, status=0):
        """Returns its standard error."""
        output, errors = process.communicate(timeout=PATIENCE)
        assert (process.returncode, output) == (status, ""), errors
        return errors

    def batch(self, *flags, status=0, **options):
        return self.finish(self.start(*flags, **options), status)

    def refused(self, *flags, **options):
        """Returns the message of a batch that must leave every file as it is."""
        before = self.files()
        errors = self.batch(*flags, status=2, **options)
        assert self.files() == before
        return errors

    def alone(self, values, *flags, status=0):
        """The stats of `scree run` with these values set."""
        changes = [f"--set={key}={json.dumps(value)}" for key, value in values.items()]
        command = ["run", "scene.json", "--backend=cpu", "--threads=1", "--stats=alone.json", *changes, *flags]
        errors = self.finish(self.spawn(self.program, *command), status)
        return json.loads((self / "alone.json").read_text()) | {"errors": errors}

    def table(self, out="out"):
        return (self / out / "results.csv").read_bytes()

    def rows(self, out="out"):
        with open(self / out / "results.csv", newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file, strict=True))

    def column(self, name):
        return [row[name] for row in self.rows()]

    def files(self, under="."):
        root = self / under
        return {str(path.relative_to(root)): path.is_file() and path.read_bytes() for path in root.rglob("*")}

    def journalled(self):
        """The runs that have a whole line in the journal."""
        journal = self / "out/batch.journal"
        lines = journal.read_text().partition("\n\n")[2].split("\n")[:-1] if journal.exists() else []
        return [int(line.split()[0]) for line in lines]

    def block(self, run):
        """Whoever takes this run hangs as it begins the dump. The batch needs --overwrite."""
        pipe = self / f"out/runs/{run:06}/manifest.json.tmp"
        pipe.parent.mkdir(parents=True)
        os.mkfifo(pipe)
        return pipe

    def wait_for_runs(self, process, count):
        deadline = time.monotonic() + PATIENCE
        while len(self.journalled()) < count:
            assert process.poll() is None, process.communicate()[1]
            assert time.monotonic() < deadline
            time.sleep(0.01)

    def dump_times(self, runs):
        return [(self / f"out/runs/{run:06}/manifest.json").stat().st_mtime_ns for run in runs]

    def end_processes(self):
        for process in self.processes:
            if process.poll() is None:
                for pid in [*children_of(process.pid), process.pid]:
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(pid, signal.SIGKILL)
                process.communicate()
