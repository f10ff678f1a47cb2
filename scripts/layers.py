#!/usr/bin/env python3
"""Checks that each folder includes only those below it. docs/architecture.md draws the layers."""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# From the bottom up. The host may include the kernels; its public headers stand apart, and include only each other.
LAYERS = [
    "include/scree",
    "kernels/core",
    "kernels/space",
    "kernels/collide",
    "kernels/solve",
    "kernels/systems",
    "kernels/lifecycle",
    "kernels",
    "host/base",
    "host/model",
    "host/geometry",
    "host/scene",
    "host/generate",
    "host/reference",
    "host/sim",
    "host/io",
    "host/api",
    "host/apps",
]
INCLUDE = re.compile(r'^#include "([^"]+)"', re.MULTILINE)


def layer(file: Path) -> int:
    holders = [name for name in LAYERS if file.is_relative_to(name)]
    if not holders:
        sys.exit(f"{file} is in no layer; add its folder to LAYERS in scripts/layers.py")
    return LAYERS.index(max(holders, key=len))


def system(file: Path) -> str | None:
    return file.parts[2] if file.is_relative_to("kernels/systems") else None


def includes(root: Path) -> Iterator[tuple[Path, Path]]:
    for top in ("include", "kernels", "host"):
        for file in sorted((root / top).rglob("*")):
            if file.suffix not in (".h", ".cpp", ".cu", ".cuh"):
                continue
            for name in INCLUDE.findall(file.read_text(encoding="utf-8")):
                target = Path("include", name) if name.startswith("scree/") else Path(name)
                if (root / target).exists():  # the build writes the others
                    yield file.relative_to(root), target


def faults(root: Path) -> Iterator[str]:
    folders: graphlib.TopologicalSorter[str] = graphlib.TopologicalSorter()
    for file, target in includes(root):
        if layer(target) > layer(file):
            yield f"{file} includes {target}, which is in a higher layer"
        elif system(file) and system(target) not in (None, system(file)):
            yield f"{file} includes {target}, which is another system's"
        # A folder and those within it are one module, which may include each other.
        elif not (file.is_relative_to(target.parent) or target.is_relative_to(file.parent)):
            folders.add(str(file.parent), str(target.parent))
    try:
        folders.prepare()
    except graphlib.CycleError as cycle:
        yield "these folders include each other: " + " <- ".join(cycle.args[1])


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent.parent)) or 0)
