"""The columns of the changes that one world and many have in common."""

from numpy.typing import ArrayLike

from ._arrays import Column, numbers, vectors
from ._descriptions import Motor, motor_mode
from ._values import checked

ZERO = (0.0, 0.0, 0.0)
UPRIGHT = (0.0, 0.0, 0.0, 1.0)


def loads(names: tuple[str, str], linear: ArrayLike, angular: ArrayLike, point: ArrayLike | None) -> dict[str, Column]:
    columns = {"linear": vectors(names[0], linear), "angular": vectors(names[1], angular)}
    return columns if point is None else columns | {"point": vectors("point", point)}


def forces(force: ArrayLike, torque: ArrayLike, point: ArrayLike | None) -> dict[str, Column]:
    return loads(("force", "torque"), force, torque, point)


def impulses(impulse: ArrayLike, angular_impulse: ArrayLike, point: ArrayLike | None) -> dict[str, Column]:
    return loads(("impulse", "angular_impulse"), impulse, angular_impulse, point)


def motions(velocity: ArrayLike, angular_velocity: ArrayLike) -> dict[str, Column]:
    return {
        "velocity": vectors("velocity", velocity),
        "angular_velocity": vectors("angular_velocity", angular_velocity),
    }


def motors(motor: Motor | None) -> dict[str, Column]:
    if motor is None:
        return {"has_motor": numbers("has_motor", 0)}
    columns = checked("", motor, dict.fromkeys(Motor.__annotations__, numbers))
    return columns | {"mode": numbers("mode", motor_mode("motor", columns))}
