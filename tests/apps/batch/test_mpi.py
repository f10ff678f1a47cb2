"""Several ranks of Open MPI on this machine."""

import contextlib
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from desk import ENDLESS, PATIENCE, SEEDS, children_of

DUMPS = ["--dumps", "--every=6"]
SPY_ON_FINALIZE = """
#include <stdio.h>
int PMPI_Finalize(void);
int MPI_Finalize(void) { fopen("finalizing", "w"); return PMPI_Finalize(); }
"""


@pytest.fixture
def mpirun(request):
    """The ranks talk through shared memory, and nothing looks for other hosts or for network cards."""
    launcher = [request.config.getoption("mpirun"), "--allow-run-as-root", "--oversubscribe"]
    for name, value in {"pml": "ob1", "btl": "self,vader", "plm": "isolated", "mpi_yield_when_idle": 1}.items():
        launcher += ["--mca", name, value]
    return lambda ranks, *options: [*launcher, *options, "-n", ranks]


def process_of(rank, launcher):
    mark = f"OMPI_COMM_WORLD_RANK={rank}".encode()
    ranks = children_of(launcher.pid)
    return next(pid for pid in ranks if mark in Path(f"/proc/{pid}/environ").read_bytes().split(b"\0"))


def is_running(pid):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


def kill_and_see_all_end(rank, launcher):
    ranks = children_of(launcher.pid)
    os.kill(process_of(rank, launcher), signal.SIGKILL)
    deadline = time.monotonic() + PATIENCE
    while any(map(is_running, ranks)):
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_ranks_give_the_bytes_of_one_process(desk, mpirun):
    desk.sweep({"materials.rock.friction": [0.2, -1, 0.7], **SEEDS, "settings.dt": [0.01, 0.02]})
    desk.batch(*DUMPS, out="alone", status=1)
    errors = desk.batch(*DUMPS, "--threads=2", launcher=mpirun(3), status=1)
    assert "3 on cpu" in errors and errors.count("16 of 48 runs failed") == 1
    assert sorted(desk.journalled()) == list(range(48))
    assert desk.table() == desk.table("alone")
    assert desk.files("out/runs") == desk.files("alone/runs")


@pytest.mark.parametrize("victim", [0, 2])
def test_free_ranks_take_the_runs_and_a_killed_one_ends_the_job(desk, mpirun, victim):
    desk.sweep(SEEDS)
    desk.batch(*DUMPS, out="alone")
    pipes = [desk.block(0), desk.block(1)]
    job = desk.start(*DUMPS, "--overwrite", launcher=mpirun(3))
    desk.wait_for_runs(job, 6)  # two ranks hang, so the third has done these
    kill_and_see_all_end(victim, job)
    job.communicate(timeout=PATIENCE)
    assert job.returncode != 0
    for pipe in pipes:
        pipe.unlink()

    times = desk.dump_times(range(2, 8))
    assert "6 done before, 2 left" in desk.batch(*DUMPS, launcher=mpirun(2))
    assert desk.dump_times(range(2, 8)) == times
    assert desk.table() == desk.table("alone")


def test_ranks_wait_for_a_slow_one_and_outlive_no_dead_one(desk, mpirun):
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-xc", "-o", desk / "spy.so", "-"], input=SPY_ON_FINALIZE, text=True, check=True
    )
    desk.sweep(SEEDS)
    desk.block(0)
    rank = ["sh", "-c", 'exec env LD_PRELOAD=./spy.so SCREE_MPI_TIMEOUT=3 "$@" 2>>errors', "sh"]
    job = desk.start(*DUMPS, "--overwrite", launcher=[*mpirun(3), *rank])
    desk.wait_for_runs(job, 7)
    time.sleep(4)
    assert sum(map(is_running, children_of(job.pid))) == 3
    # At least one follower has no work. If it waited in there, a death could hang Open MPI 4.1's mpirun.
    assert not (desk / "finalizing").exists()

    job.send_signal(signal.SIGSTOP)  # a launcher that does nothing
    kill_and_see_all_end(0, job)
    assert (desk / "errors").read_text().count("a rank does not answer") == 1
    job.send_signal(signal.SIGCONT)
    with contextlib.suppress(subprocess.TimeoutExpired):
        job.communicate(timeout=10)  # only so that it may remove its files


def test_a_signal_to_one_rank_stops_them_all(desk, mpirun):
    desk.sweep({"settings.steps": [3, ENDLESS, ENDLESS, ENDLESS]})
    job = desk.start(launcher=mpirun(2))
    desk.wait_for_runs(job, 1)
    os.kill(process_of(1, job), signal.SIGTERM)
    assert "rank 1: stopped by SIGTERM" in desk.finish(job, 1)
    assert desk.column("outcome") == ["finished", *["unfinished"] * 3]


def test_bad_input_is_told_once(desk, mpirun):
    desk.sweep({"settings.dt": []})
    assert desk.refused(launcher=mpirun(2)).count("the list is empty") == 1


def test_ranks_that_disagree_are_refused(desk, mpirun):
    desk.sweep(SEEDS)
    first = [desk.program, "batch", "sweep.json", "--out=out", "--backend=cpu", "--steps=3"]
    assert "are not those of rank 0" in desk.refused(launcher=[*mpirun(1), *first, ":", "-n", 1])


def test_a_moved_installation_finds_the_plug_in_and_shares_the_cores(desk, mpirun, request):
    install = ["--install", desk.program.parent / "host/apps/batch", "--prefix", "first"]
    assert desk.spawn(request.config.getoption("cmake"), *install).wait() == 0
    prefix = (desk / "first").rename(desk / "moved prefix")
    (prefix / "bin").mkdir()
    desk.program = shutil.copy(desk.program, prefix / "bin")
    desk.sweep(SEEDS)
    desk.environment.pop("OMP_NUM_THREADS", None)
    cores = sorted(os.sched_getaffinity(0))[:2]
    launcher = ["taskset", "--cpu-list", ",".join(map(str, cores)), *mpirun(2, "--bind-to", "none")]
    errors = desk.batch("--threads=0", launcher=launcher)
    assert "2 on cpu" in errors and "with 1 thread\n" in errors


@pytest.mark.parametrize("variable", ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"])
def test_without_the_plug_in_several_ranks_are_refused(desk, variable):
    assert b"libmpi" not in desk.program.read_bytes()
    (desk / "bin").mkdir()
    desk.program = shutil.copy(desk.program, desk / "bin")
    desk.sweep({})
    assert "no MPI plug-in" in desk.batch(env={variable: "2"}, status=1)
    assert not (desk / "out").exists()
    desk.batch("--no-mpi", env={variable: "2"})
    desk.batch(env={variable: "1", "SLURM_NTASKS": "4"})


def test_ranks_that_mpi_does_not_join_are_refused(desk, mpirun):
    desk.sweep({})
    errors = desk.batch(launcher=[*mpirun(1), "env", "OMPI_COMM_WORLD_SIZE=4"], status=1)
    assert "one of 4 ranks, but MPI has 1" in errors
    assert not (desk / "out").exists()
