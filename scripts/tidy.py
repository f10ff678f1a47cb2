"""tidy.py FILE...: runs clang-tidy on the translation units that hold these sources, once scripts/test has configured.

Most checks spend their time on the libraries' headers, so a target that is compiled as one unit is linted as one.
CMake's own file for it will not do, as the checks for unused names skip sources that are only included. So the sources
are joined into one text in build/tidy/, and each finding is given its true place again.

The static analyzer still takes each source alone. In a joined text it would follow a function only with the arguments
that its callers pass.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "build/tidy"
# The second has what is compiled only without CUDA, and the third what scripts/bench last configured.
BUILDS = ["build", "build-sanitize", "build-bench"]
# Sources that a build may lack, and what each then lacks.
OPTIONAL = {
    "tests/cuda_offline/": "CUDA",
    "host/apps/batch/mpi/": "MPI",
    "bench/jolt/": "Jolt",
    "bench/micro/": "Google Benchmark",
}
CLANG_TIDY = [
    shutil.which("clang-tidy-22") or "clang-tidy-14",
    "--quiet",
    f"-p={WORK}",
    "--extra-arg=-Wno-unknown-warning-option",
    "--extra-arg=-Wno-deprecated-declarations",  # of libstdc++ 12, in its own stable_sort
    # The analyzer spends any budget within the libraries, and its default one takes four times as long.
    *(f"--extra-arg={word}" for word in ["-Xclang", "-analyzer-config", "-Xclang", "max-nodes=20000"]),
]
# A macro makes readability-duplicate-include forget the includes before it.
SEPARATOR = "#undef SCREE_NEXT_SOURCE\n"


@cache
def analyzer_checks(folder: Path) -> list[str]:
    listing = subprocess.check_output([CLANG_TIDY[0], "--list-checks", folder / "any.cpp", "--"], text=True)
    return re.findall(r"clang-analyzer-\S+", listing)


@dataclass
class Unit:
    sources: list[Path]
    file: Path  # what clang-tidy is given
    directory: str
    command: str
    checks: str = ""  # changes to those of .clang-tidy

    def prepare(self) -> list["Unit"]:
        """The runs that together apply every check."""
        if self.file in self.sources:
            return [self]
        self.file.parent.mkdir(parents=True, exist_ok=True)
        for folder in self.file.relative_to(WORK).parents:
            if (config := ROOT / folder / ".clang-tidy").exists():
                shutil.copy(config, WORK / folder)
        self.file.write_bytes(b"".join(SEPARATOR.encode() + source.read_bytes() for source in self.sources))
        runs = [replace(self, checks="-clang-analyzer-*")]
        for source in self.sources:
            if checks := analyzer_checks(source.parent):
                command = self.command.replace(str(self.file), str(source))
                runs.append(Unit([source], source, self.directory, command, ",".join(["-*", *checks])))
        return runs

    def true_place(self, line: int) -> str:
        for source in self.sources:
            length = source.read_bytes().count(b"\n") + 1
            if line <= length:
                break
            line -= length
        return f"{source}:{line - 1}"

    def lint(self) -> bool:
        command = [*CLANG_TIDY, f"--checks={self.checks}", str(self.file)]
        result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        report = re.sub(r"(?m)^\d+ warnings? generated\.\n", "", result.stdout)
        if self.file not in self.sources:
            report = re.sub(rf"{re.escape(str(self.file))}:(\d+)", lambda found: self.true_place(int(found[1])), report)
        print(report, end="", flush=True)
        return result.returncode == 0


def units_of(build: str) -> list[Unit]:
    database = ROOT / build / "compile_commands.json"
    units = []
    for entry in json.loads(database.read_text()) if database.exists() else []:
        file = Path(entry["file"])
        sources = [file]
        if file.parent.name == "Unity":
            sources = [Path(name) for name in re.findall(r'#include "(.*)"', file.read_text())]
            # Named after the target, in a folder that mirrors the target's own.
            target = file.parent.parent
            file = WORK / target.parent.parent.relative_to(ROOT / build) / f"{target.stem}.cpp"
        command = entry["command"].replace(entry["file"], str(file)).replace(" -fno-ipa-sra", "")  # only g++ knows it
        units.append(Unit(sources, file, entry["directory"], command))
    return units


def main() -> int:
    known = [unit for build in BUILDS for unit in units_of(build)]
    chosen: dict[Path, Unit] = {}
    all_found = True
    for name in sys.argv[1:]:
        if unit := next((unit for unit in known if ROOT / name in unit.sources), None):
            chosen.setdefault(unit.file, unit)
        elif need := next((need for folder, need in OPTIONAL.items() if name.startswith(folder)), None):
            print(f"not linted without {need}: {name}", file=sys.stderr)
        else:
            print(f"no target compiles {name}", file=sys.stderr)
            all_found = False

    shutil.rmtree(WORK, ignore_errors=True)
    WORK.mkdir(parents=True)
    # The largest go first, so that no core is left to finish one alone.
    units = [run for unit in chosen.values() for run in unit.prepare()]
    units.sort(key=lambda unit: (-len(unit.sources), bool(unit.checks)))
    entries = [{"file": str(unit.file), "directory": unit.directory, "command": unit.command} for unit in units]
    (WORK / "compile_commands.json").write_text(json.dumps(entries))

    with ThreadPoolExecutor(int(os.environ.get("SCREE_JOBS") or len(os.sched_getaffinity(0)))) as pool:
        passed = list(pool.map(Unit.lint, units))
    return 0 if all_found and all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
