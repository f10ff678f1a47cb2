"""What a sweep may say, and what the table then holds."""

import itertools
import json
from pathlib import Path

import pytest
from desk import SCENE, SEEDS

FIGURES = ["sleeping", "contacts", "mean_overlap", "max_overlap", "kinetic_energy", "potential_energy"]


def combinations(vary):
    return [dict(zip(vary, values, strict=True)) for values in itertools.product(*vary.values())]


def test_each_row_is_what_the_run_gives_alone_in_the_order_of_the_keys(desk):
    vary = {"materials.rock.friction": [0.9, 0.1], "settings.steps": [15, 0, 7], "settings.dt": [0.02, 0.01]}
    desk.sweep(vary)
    desk.batch("--set=bodies.ball.velocity=[3,0,0]")
    assert list(desk.rows()[0])[:6] == ["run", *vary, "outcome", "state_hash"]
    for run, (row, values) in enumerate(zip(desk.rows(), combinations(vary), strict=True)):
        alone = desk.alone({"bodies.ball.velocity": [3, 0, 0]} | values)
        assert {key: json.loads(row[key]) for key in vary} == values
        assert (row["run"], row["outcome"], row["cause"]) == (str(run), "finished", "")
        assert row["state_hash"] == alone["state_hash"]
        assert (int(row["steps"]), float(row["time"]), row["body_count"]) == (alone["steps"], alone["time"], "4")
        assert [float(row[name]) for name in FIGURES] == [alone["summary"][name] for name in FIGURES]
    assert len(set(desk.column("state_hash"))) == 9  # the runs of no steps are alike


def test_the_table_does_not_depend_on_the_threads_or_on_where_the_batch_starts(desk):
    desk.sweep({"materials.rock.friction": [0.2, -1], "fills.0.seed": list(range(12))})
    desk.batch(status=1)
    (desk / "elsewhere").mkdir()
    desk.batch("--threads=3", sweep="../sweep.json", cwd=desk / "elsewhere", status=1)
    assert desk.table("elsewhere/out") == desk.table()


def test_runs_too_large_for_a_pack_come_between_small_ones(desk):
    counts = [[2, 1, 1], [110, 110, 1], [3, 1, 1], [60, 60, 1], *[[n, 1, 1] for n in range(4, 12)]]
    desk.sweep({"fills.0.count": counts})
    desk.batch("--steps=1", "--threads=2")
    hashes = desk.column("state_hash")
    assert len(set(hashes)) == len(counts)
    assert hashes[:4] == [desk.alone({"fills.0.count": count}, "--steps=1")["state_hash"] for count in counts[:4]]


def test_the_reference_runs_each_alone(desk):
    shapes = [{"type": "sphere", "radius": 0.1}, {"type": "compound", "parts": [{"shape": SCENE["fills"][0]["shape"]}]}]
    desk.sweep({"bodies.ball.shape": shapes, "fills.0.seed": [1, 2]})
    desk.batch("--backend=reference", "--threads=2", status=1)
    hashes = [desk.alone({"fills.0.seed": seed}, "--backend=reference")["state_hash"] for seed in [1, 2]]
    assert desk.column("state_hash") == [*hashes, "", ""]
    assert "reference" in desk.column("cause")[2]


def test_a_failed_run_is_a_row_with_its_cause_and_harms_no_other(desk):
    flags = ["--set=settings.dt=1", "--set=settings.gravity=[0,0,0]"]
    velocities = [[0, 0, 1], [0, 0, 1e38], "fast", *[[0, 0, n] for n in range(2, 15)]]
    desk.sweep({"bodies.ball.velocity": velocities})
    errors = desk.batch(*flags, status=1)
    assert "2 of 16 runs failed; the first is run 1: " in errors
    rows = desk.rows()
    assert [row["outcome"] for row in rows] == ["finished", "failed", "failed", *["finished"] * 13]
    assert "step 4" in rows[1]["cause"] and "ball" in rows[1]["cause"]
    assert rows[1]["cause"] in desk.alone({"bodies.ball.velocity": velocities[1]}, *flags, status=1)["errors"]
    assert rows[2]["cause"].startswith("bodies[1].velocity: expected 3 numbers")
    assert rows[1]["state_hash"] == rows[1]["kinetic_energy"] == ""
    for run in [0, 3]:
        assert rows[run]["state_hash"] == desk.alone({"bodies.ball.velocity": velocities[run]}, *flags)["state_hash"]


def test_too_many_pairs_fail_only_the_run_with_that_limit(desk):
    desk.sweep({"fills.0.seed": [1, 2, 3, 4], "settings.max_pairs": [1, 1000]})
    desk.batch(status=1)
    assert desk.column("outcome") == ["failed", "finished"] * 4
    assert "max_pairs" in desk.column("cause")[0]


def test_a_users_text_stays_text(desk):
    names = ['say "hi"', "a,b", "<b>;", "=1+1", "+1", "-1", "@x", " =1", "'q", "two\r\nlines", "naïve", "back\\slash"]
    desk.sweep({"bodies.1.name": names, 'materials[a,"b"<]': [{"friction": 1}], "bodies.1.position.0": [-1.5]})
    desk.batch("--steps=0")
    guarded = ["'=1+1", "'+1", "'-1", "'@x", "' =1", "''q", "two\\u000d\\u000alines"]
    assert desk.column("bodies.1.name") == [*names[:3], *guarded, *names[10:]]
    assert set(desk.column('materials[a,"b"<]')) == {'{"friction":1}'}
    assert set(desk.column("bodies.1.position.0")) == {"-1.5"}


def test_a_name_in_a_cause_stays_text(desk):
    desk.sweep({"bodies.1.name": ['=A1,"<x>'], "bodies.1.velocity": [[0, 0, 1e38], [0, 0, 0]]})
    desk.batch("--set=settings.dt=1", "--set=settings.gravity=[0,0,0]", status=1)
    row = desk.rows()[0]
    assert None not in row and "=A1," in row["cause"] and row["cause"][0].isalpha()


def test_numbers_keep_every_bit(desk):
    vary = {"fills.0.seed": [2**64 - 1], "bodies.ball.velocity.1": [-0.0, 0, 0.1 + 0.2]}
    desk.sweep(vary)
    desk.batch("--steps=0")
    assert desk.column("bodies.ball.velocity.1") == ["-0.0", "0", "0.30000000000000004"]
    assert desk.column("state_hash") == [desk.alone(each, "--steps=0")["state_hash"] for each in combinations(vary)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_sweep_is_read_as_kindly_as_a_scene(desk, encoding):
    desk.sweep({"fills.0.seed": [1, 2]})
    desk.batch(out="clean")
    (desk / "sweeps").mkdir()
    text = '// seeds\r\n{"vary": {"fills.0.seed": [1, /* and */ 2]},\r\n "scene": "../scene.json"}\r\n'
    (desk / "sweeps/é.json").write_bytes(text.encode(encoding))
    desk.batch(sweep="sweeps/é.json")
    assert desk.table() == desk.table("clean")


def test_with_nothing_to_vary_there_is_one_run(desk):
    desk.sweep({})
    desk.batch()
    assert desk.column("state_hash") == [desk.alone({})["state_hash"]]


def unmarked_dump(desk, run):
    files = desk.files(f"out/runs/{run:06}")
    return files | {"manifest.json": files["manifest.json"].replace(b'  "batch": true,\n', b"")}


def test_each_dump_is_the_one_that_the_run_writes_alone(desk):
    vary = {"fills.0.seed": [1, 2, 3, 4], "settings.steps": [7, 11]}
    desk.sweep(vary)
    desk.batch("--dumps", "--fps=24")
    for run, values in enumerate(combinations(vary)[:4]):
        desk.alone(values, "--fps=24", f"--out=alone{run}")
        assert unmarked_dump(desk, run) == desk.files(f"alone{run}")


def test_the_dump_of_a_failed_run_ends_with_its_last_good_step(desk):
    values = {"settings.dt": 1, "settings.gravity": [0, 0, 0], "bodies.ball.velocity": [0, 0, 1e38]}
    desk.sweep({key: [value] for key, value in values.items()})
    desk.batch("--dumps", "--every=2", status=1)
    desk.alone(values, "--every=2", "--out=alone", status=1)
    assert unmarked_dump(desk, 0) == desk.files("alone")
    assert len(desk.files("alone/frames")) == 3


THOUSAND = list(range(1000))
BAD_SWEEPS = [
    ("", "the file is empty"),
    ('{"scene": "scene.json",\n "vary": {', "line 2"),
    ([], "expected an object"),
    (SCENE, "this is a scene"),
    ({"scene": "scene.json", "vray": {}}, 'did you mean "vary"'),
    ({"vary": {}}, '"scene" is missing'),
    ({"scene": "", "vary": {}}, "the path of a scene"),
    ({"scene": "none.json", "vary": {}}, "none.json: cannot read"),
    ('{"scene": "scene.json", "vary": {"a": [1], "a": [2]}}', "repeated"),
]
BAD_AXES = [
    ({"settings.dt": []}, 'vary["settings.dt"]: the list is empty'),
    ({"settings.dt": 0.01}, "expected an array"),
    ({f"key{n}": THOUSAND for n in range(8)}, "1e+24 runs, and the limit is 1,000,000"),
    ({"fills.0.seed": THOUSAND, "materials.rock.frction": THOUSAND}, 'did you mean "friction"'),
    ({"materials.rok.friction": [1, 2]}, 'did you mean "rock"'),
    ({"settings.dt": [-1, 0]}, "no run can be loaded"),
    ({"bodies.=a.mass": [1]}, "by its index"),
    ({"materials.rock.friction": [1], "materials.rock": [{}]}, "put it first"),
]


def test_a_bad_sweep_is_refused_with_its_cause(desk):
    for content, cause in BAD_SWEEPS:
        (desk / "sweep.json").write_text(content if isinstance(content, str) else json.dumps(content))
        assert cause in desk.refused()
    for vary, cause in BAD_AXES:
        desk.sweep(vary)
        assert cause in desk.refused()


def test_bad_flags_are_refused_with_their_cause(desk):
    desk.sweep({"settings.steps": [1], **SEEDS})
    for flag, cause in [
        ("--steps=5", 'varies "settings.steps"'),
        ("--set=fills.0.seed=1", 'varies "fills.0.seed"'),
        ("--set=settings.dt=-1", "settings.dt"),
        ("--every=2", "--dumps"),
        ("--threads=5000", "threads"),
        ("--out=scene.json", "is a file, not a folder"),
        ("--out=-", "needs a folder"),
    ]:
        assert cause in desk.refused(flag)
    assert "60 steps a second" in desk.refused("--dumps", "--fps=120")


def test_the_example_runs(desk):
    desk.batch("--steps=1", sweep=Path(__file__).parents[3] / "examples/sweep/sweep.json")
    assert desk.column("outcome") == ["finished"] * 96
