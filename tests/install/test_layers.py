"""scripts/layers.py, on trees with one planted fault each."""

import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts/layers.py"


@pytest.mark.parametrize(
    ("includes", "complaint"),
    [
        ({"host/sim/a.h": "kernels/core/b.h"}, ""),
        ({"kernels/core/a.h": "kernels/solve/b.h"}, "higher layer"),
        ({"kernels/systems/dem/a.h": "kernels/systems/joints/b.h"}, "another system's"),
        ({"host/apps/cli/a.h": "host/apps/batch/b.h", "host/apps/batch/c.h": "host/apps/cli/a.h"}, "each other"),
        ({"host/new/a.h": "host/base/b.h"}, "in no layer"),
    ],
)
def test_a_planted_fault_is_named(tmp_path, includes, complaint):
    for name in [*includes, *includes.values()]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f'#include "{includes[name]}"\n' if name in includes else "")
    done = subprocess.run([sys.executable, SCRIPT, tmp_path], capture_output=True, text=True, check=False)
    assert complaint in done.stderr
    assert (done.returncode != 0) == bool(complaint)
