"""Many worlds of one robot under random controls, in scree and in MuJoCo. docs/benchmark.md gives the method."""

import statistics
import time
from pathlib import Path

import mujoco
import numpy as np
import scree
from mujoco.rollout import Rollout
from numpy.typing import NDArray
from pairing import ratio
from workloads import Json

FOLDER = Path(__file__).resolve().parents[2] / "examples/robots"
# A robot's file, and the share of their ranges that its controls cover.
CASES = {"cart-pole": ("cart_pole", 0.5), "arm": ("arm", 0.1), "arm, thrown about": ("arm", 0.5), "ant": ("ant", 0.5)}
RATE = 60  # controls a second
JUDGED_WORLDS, JUDGED_STEPS, FINE_SUBSTEPS = 32, 18, 200
WORLDS_A_ROLLOUT = 256  # it keeps the state of every substep
Array = NDArray[np.float64]


def model_of(name: str, substeps: int) -> mujoco.MjModel:
    model = mujoco.MjModel.from_xml_path(str(FOLDER / f"{name}.xml"))
    model.opt.timestep, model.opt.integrator = 1 / (RATE * substeps), mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    return model


def controls_for(name: str, share: float, worlds: int, steps: int) -> Array:
    """By step and by world. Each is held for six steps."""
    model = model_of(name, 1)
    least, most = model.actuator_ctrlrange.T * share
    return np.random.default_rng(1).uniform(least, most, (steps // 6 + 1, worlds, model.nu)).repeat(6, axis=0)[:steps]


def in_mujoco(name: str, substeps: int, controls: Array, threads: int) -> tuple[float, Array]:
    """The seconds in its own threaded loop, and the last positions of hinges and sliders."""
    model = model_of(name, substeps)
    data = [mujoco.MjData(model) for _ in range(threads)]
    start = np.r_[0, model.qpos0, np.zeros(model.nv)]
    seconds, ends = 0.0, []
    with Rollout(nthread=threads) as pool:
        for first in range(0, controls.shape[1], WORLDS_A_ROLLOUT):
            held = controls[:, first : first + WORLDS_A_ROLLOUT].swapaxes(0, 1).repeat(substeps, axis=1)
            states = np.ones((*held.shape[:2], len(start)))
            began = time.perf_counter()
            pool.rollout(model, data, start, held, state=states)
            seconds += time.perf_counter() - began
            ends.append(states[:, -1, 1 + model.jnt_qposadr[model.jnt_type >= int(mujoco.mjtJoint.mjJNT_SLIDE)]])
    return seconds, np.concatenate(ends)


def in_scree(name: str, substeps: int | None, controls: Array, options: Json) -> tuple[float, Array, int]:
    """The same, in a loop that sets the controls and reads the state in each step; and the substeps."""
    scene = {"robots": [{"file": str(FOLDER / f"{name}.xml")}], "settings": {"substeps": substeps} if substeps else {}}
    worlds = scree.Worlds(scene, controls.shape[1], **options)
    robot = worlds.robot()
    actions = controls.astype(np.float32)
    positions, velocities = robot.get("positions"), robot.get("velocities")
    began = time.perf_counter()
    for action in actions:
        robot.set("controls", action)
        worlds.step()
        robot.get("positions", positions)
        robot.get("velocities", velocities)
    seconds = time.perf_counter() - began
    columns = [joint.positions.start for joint in robot.joints if joint.type in ("hinge", "slider")]
    return seconds, positions[:, columns].astype(np.float64), worlds.info(0).substeps


def race(case: str, worlds: int, steps: int, substeps: int | None, options: Json, repeats: int) -> Json:
    name, share = CASES[case]
    threads = options["threads"]
    judged = controls_for(name, share, JUDGED_WORLDS, JUDGED_STEPS)
    _, ours, used = in_scree(name, substeps, judged, options)
    our_error = np.abs(ours - in_scree(name, FINE_SUBSTEPS, judged, options)[1]).mean()
    theirs = in_mujoco(name, used, judged, threads)[1]
    fine = in_mujoco(name, FINE_SUBSTEPS, judged, threads)[1]
    controls = controls_for(name, share, worlds, steps)
    pairs = [
        (in_scree(name, substeps, controls, options)[0], in_mujoco(name, used, controls, threads)[0])
        for _ in range(repeats)
    ]
    return {
        "robot": case,
        "worlds": worlds,
        "substeps": used,
        "steps_per_second": worlds * steps / statistics.median(own for own, _ in pairs),
        "mujoco_steps_per_second": worlds * steps / statistics.median(peer for _, peer in pairs),
        **ratio("speedup_over_mujoco", (peer for _, peer in pairs), (own for own, _ in pairs)),
        "error_mrad": 1e3 * our_error,
        "mujoco_error_mrad": 1e3 * np.abs(theirs - fine).mean(),
        "apart_mrad": 1e3 * np.abs(ours - fine).mean(),
    }
