"""The dicts that describe options, paths, joints and blasts, with the keys that a scene gives them."""

from collections.abc import Collection, Sequence
from typing import Any, TypedDict, cast

from numpy.typing import ArrayLike

from ._arrays import Table
from ._errors import InputError
from ._fields import TABLES, checker
from ._values import Check, checked, flag, quaternion, vector, whole
from ._words import BACKENDS, MOTOR_MODES, PATH_TYPES, Backend, PathType, choice


class Options(TypedDict, total=False):
    """How a simulation is run. Apart from the reference back end, no option changes a bit of the result.

    backend: "auto", the default, takes "cuda" where it works and the scene is large enough to gain, and else "cpu".
    threads: CPU threads; 0, the default, takes every core.
    simd_width: 1, 4, 8 with AVX2 or 16 with AVX-512; 0, the default, takes the widest.
    initial_capacity: The elements that each growing buffer starts with; 0, the default, takes a guess.
    cuda_graphs: False launches each kernel by itself, for debuggers.
    """

    backend: Backend
    threads: int
    simd_width: int
    initial_capacity: int
    cuda_graphs: bool


class Keyframe(TypedDict, total=False):
    """A pose at a `time`, which is required. What is left out stays as it was."""

    time: float
    position: ArrayLike
    orientation: ArrayLike


class Sine(TypedDict, total=False):
    """An offset of sin(2π·frequency·time + phase) times `shift` and `turn`. `frequency` is required."""

    shift: ArrayLike
    turn: ArrayLike
    frequency: float
    phase: float
    duration: float


class SpringTarget(TypedDict, total=False):
    """Where a spring path pulls to, and how that moves on from there."""

    position: ArrayLike
    orientation: ArrayLike
    velocity: ArrayLike
    angular_velocity: ArrayLike


class BodyPath(TypedDict, total=False):
    """A kinematic body's script: `keyframes`, an `arrival` or a spring's `target`, with any `sines` on top."""

    type: PathType
    keyframes: Sequence[Keyframe]
    smooth: bool
    loop: bool
    arrival: Keyframe
    acceleration: ArrayLike
    target: SpringTarget
    frequency: float
    sines: Sequence[Sine]


class Motor(TypedDict, total=False):
    """One of `velocity` and `effort`, or a servo's `stiffness` with any of the others. `max_effort` limits each."""

    velocity: ArrayLike
    effort: ArrayLike
    position: ArrayLike
    stiffness: ArrayLike
    damping: ArrayLike
    max_effort: ArrayLike
    min_effort: ArrayLike


class JointSettings(TypedDict, total=False):
    """What may change about a joint during a run. `limits` is (lower, upper)."""

    motor: Motor | None
    limits: ArrayLike | None
    swing: float | None
    length: float | None
    stiffness: float
    damping: float
    break_force: float | None
    break_torque: float | None
    collide: bool
    rest_position: float | None
    armature: float
    friction: float


class Blast(TypedDict, total=False):
    """An `impulse` in N·s or a `speed` in m/s, away from `position`, for each body within the required `radius`."""

    position: ArrayLike
    radius: float
    impulse: float
    speed: float
    fades: bool
    mask: int


POSE: dict[str, Check[Any]] = {"position": vector, "orientation": quaternion}
check_spring_target = checker("spring_target")


def check_options(given: object) -> Table:
    checks: dict[str, Check[Any]] = dict.fromkeys(["threads", "simd_width", "initial_capacity"], whole)
    checks |= {"backend": lambda name, word: choice(name, word, BACKENDS), "cuda_graphs": flag}
    return checked("", given, checks)


def check_path(given: object) -> Table:
    path = checker("path")("path", given)
    rows = TABLES["path"]
    # Without a type, the key that a type requires says which was meant.
    implied = next((row.types.bit_length() - 1 for row in rows if row.required_by and row.key in path), 0)
    kind = path.setdefault("type", implied)
    for row in rows:
        if (row.types & row.required_by) >> kind & 1 and row.key not in path:
            raise InputError(f"path.{row.key}: it is required")
    for row in rows:
        if not row.types >> kind & 1 and row.key in path:
            raise InputError(f"path.{row.key}: a path of the type {PATH_TYPES[kind]!r} does not take it")
    return path


def motor_mode(name: str, keys: Collection[str]) -> int:
    if any(key in keys for key in ("position", "stiffness", "damping")):
        if "stiffness" not in keys:
            raise InputError(f"{name}: a servo needs a stiffness")
        return MOTOR_MODES.index("servo")
    if ("velocity" in keys) == ("effort" in keys):
        raise InputError(f"{name}: give one of velocity and effort, or a servo's position and stiffness")
    return MOTOR_MODES.index("velocity" if "velocity" in keys else "effort")


def check_motor(name: str, given: object) -> Table:
    motor = checker("motor")(name, given)
    return {**motor, "mode": motor_mode(name, motor)}


check_joint_settings = checker("joint_settings", motor=check_motor)


def joint_settings_of(native: Table) -> JointSettings:
    """The inverse of check_joint_settings."""
    if (motor := native["motor"]) is not None:
        mode = MOTOR_MODES[motor.pop("mode")]
        keys = motor if mode == "servo" else (mode, "max_effort", "min_effort")
        native["motor"] = {key: motor[key] for key in keys if motor[key] is not None}
    return cast(JointSettings, native)


def check_blast(given: object) -> Table:
    blast = checker("blast")("", given)
    if "impulse" not in blast and "speed" not in blast:
        raise InputError("blast: give an impulse, a speed or both")
    return blast
