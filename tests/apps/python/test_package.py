import ast
import inspect
import os
import pickle
import re
import subprocess
import sys
from pathlib import Path

import scree
from nanobind.stubgen import StubGen

ROOT = Path(__file__).parents[3]
MANUAL = (ROOT / "docs/python.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)


def definitions(text):
    return [ast.unparse(node) for node in ast.parse(text).body if isinstance(node, ast.ClassDef | ast.FunctionDef)]


def test_the_stub_is_that_of_the_native_module():
    generator = StubGen(scree._native, quiet=True)
    generator.put(scree._native)
    generated = generator.get().replace("os.PathLike", "os.PathLike[str]")
    assert definitions((ROOT / "python/scree/_native.pyi").read_text()) == definitions(generated) != []


def public_members():
    for name in scree.__all__:
        item = getattr(scree, name)
        yield name, item
        if inspect.isclass(item):
            for key, member in vars(item).items():
                if not key.startswith("_"):
                    yield f"{name}.{key}", member


def test_all_that_is_public_is_listed_and_has_a_docstring():
    assert sorted(scree.__all__) == [name for name in dir(scree) if not name.startswith("_")]
    for name, item in public_members():
        # A dataclass without one gets its signature.
        assert item.__doc__ and not item.__doc__.startswith(f"{name}("), name


def test_the_manual_names_every_call():
    calls = [name for name, item in public_members() if "." in name or inspect.isfunction(item)]
    assert len(calls) > 80
    manual = MANUAL + (ROOT / "docs/robots.md").read_text(encoding="utf-8")
    assert [name for name in calls if not re.search(rf"[`.]{name.split('.')[-1]}\b", manual)] == []


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scenes").symlink_to(ROOT / "scenes")
    names = {}
    for example in EXAMPLES:
        exec(example, names)
    assert len(EXAMPLES) > 5 and len(scree.Dump("out/pile")) > 1


def test_the_types_take_the_manuals_examples_and_catch_a_mistake(tmp_path):
    (tmp_path / "user.py").write_text("\n".join([*EXAMPLES, "world.set_motors(0, velocty=1)"]))
    environment = {**os.environ, "PYTHONPATH": "", "MYPYPATH": str(ROOT / "python")}
    command = [sys.executable, "-m", "mypy", "--strict", "--no-error-summary", "user.py"]
    report = subprocess.run(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True).stdout
    assert report.count(": error: ") == 1 and '"velocty"' in report, report


def test_the_version_is_the_commands():
    assert (
        scree.__version__ == subprocess.check_output([os.environ["SCREE_PROGRAM"], "--version"], text=True).split()[-1]
    )


def test_an_error_crosses_to_another_process():
    error = pickle.loads(pickle.dumps(scree.InputError("why")))
    assert type(error) is scree.InputError and error.args == ("why",)
