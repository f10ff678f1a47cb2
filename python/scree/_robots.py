"""A robot in joint space."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar, get_args, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import as_array, describe
from ._bodies import index_of
from ._errors import InputError
from ._state import CPU, DlpackArray
from ._values import whole
from ._words import choice

RobotField = Literal[
    "positions",
    "velocities",
    "controls",
    "efforts",
    "gain_scales",
    "damping_scales",
    "mass_scales",
    "friction_scales",
    "link_poses",
    "link_velocities",
    "contact_forces",
]
FIELDS: tuple[str, ...] = get_args(RobotField)
LINK_WIDTHS = {"link_poses": (7,), "link_velocities": (6,), "contact_forces": (3,)}
# In the order of RobotJointType, with the counts of positions and of velocities.
JOINT_TYPES = (("free", 7, 6), ("ball", 4, 3), ("hinge", 1, 1), ("slider", 1, 1))
CUDA = 2  # DLPack's number for it

Values = ArrayLike | DlpackArray
Out = TypeVar("Out")


@dataclass(frozen=True)
class RobotJoint:
    """`positions` and `velocities` are its columns of those fields."""

    name: str
    type: str
    positions: slice
    velocities: slice
    limits: tuple[float, float] | None


@dataclass(frozen=True, eq=False)
class RobotKeyframe:
    """A state of one world."""

    positions: NDArray[np.float32]
    velocities: NDArray[np.float32]
    controls: NDArray[np.float32]


def keyframe_of(native: dict[str, Any]) -> RobotKeyframe:
    return RobotKeyframe(*(np.array(native[key], np.float32) for key in ("positions", "velocities", "controls")))


def is_on_card(array: object) -> bool:
    return hasattr(array, "__dlpack_device__") and array.__dlpack_device__()[0] != CPU


class Robot:
    """One robot in every world. Arrays have a row for each world, but for a World.

    An array on the worlds' card, of any library that has DLPack, is read or written in place, in the order of its
    stream. It must be dense, of float32 or for a mask of booleans, and of the whole shape. Any other is broadcast.
    """

    def __init__(
        self, native: _native.World | _native.Worlds, rows: tuple[int, ...], names: Sequence[str], which: int | str
    ) -> None:
        """Made by `robot()`. It has the first world's `joints`, `actuators`, `links`, `control_range` and `notes`.

        `start` and the dict `keyframes` are states for `reset()`.
        """
        self._native, self._rows = native, rows
        self._index = index_of("robot", which, names) if isinstance(which, str) else whole("robot", which)
        given = native.robot(self._index)
        self._stream, self._card = native.robot_stream(self._index)
        self.name: str = given["name"]
        self.joints: list[RobotJoint] = []
        q = v = 0
        for joint in (joint for joint in given["tree"] if joint["type"] < len(JOINT_TYPES)):
            kind, positions, velocities = JOINT_TYPES[joint["type"]]
            self.joints.append(
                RobotJoint(joint["name"], kind, slice(q, q + positions), slice(v, v + velocities), joint["limits"])
            )
            q, v = q + positions, v + velocities
        self.actuators: list[str] = [actuator["name"] for actuator in given["actuators"]]
        self.links: list[str] = [link["name"] for link in given["links"]]
        ranges = [actuator["range"] or (-np.inf, np.inf) for actuator in given["actuators"]]
        self.control_range: NDArray[np.float32] = np.array(ranges, np.float32).reshape(-1, 2)
        self.start = keyframe_of(given["start"])
        self.keyframes = {key["name"]: keyframe_of(key) for key in given["keyframes"]}
        self.notes: list[str] = list(given["notes"])

    def joint(self, name: str) -> RobotJoint:
        """By its name in the file."""
        return self.joints[index_of("joint", name, [joint.name for joint in self.joints])]

    def shape(self, field: RobotField) -> tuple[int, ...]:
        """Of that field's array."""
        index = choice("field", field, FIELDS)
        if index <= FIELDS.index("velocities"):
            return (*self._rows, len(getattr(self.start, field)))
        if index <= FIELDS.index("damping_scales"):
            return (*self._rows, len(self.actuators))
        return (*self._rows, len(self.links), *LINK_WIDTHS.get(field, ()))

    def _in_place(self, name: str, given: object, shape: tuple[int, ...], dtype: str) -> object:
        array: Any = given
        if not hasattr(array, "__dlpack__") or tuple(array.shape) != shape or not str(array.dtype).endswith(dtype):
            found = f"{tuple(array.shape)} of {array.dtype}" if hasattr(array, "__dlpack__") else describe(array)
            raise InputError(f"{name}: expected an array of the shape {shape} and of {dtype}, not {found}")
        if not is_on_card(array):
            return array
        if not self._stream or tuple(array.__dlpack_device__()) != (CUDA, self._card):
            raise InputError(f"{name}: it is on another device than the worlds; use the cuda back end, on that card")
        return array.__dlpack__(stream=self._stream)

    def _given(self, name: str, values: object, shape: tuple[int, ...], dtype: str = "float32") -> object:
        if is_on_card(values):
            return self._in_place(name, values, shape, dtype)
        array = as_array(name, values)
        if array.dtype.kind not in ("b" if dtype == "bool" else "iuf"):
            raise InputError(f"{name}: expected {'booleans' if dtype == 'bool' else 'numbers'}, not {describe(values)}")
        try:
            with np.errstate(over="ignore"):  # the engine names what is too large
                return np.require(array if array.shape == shape else np.broadcast_to(array, shape), dtype, ["C", "A"])
        except ValueError:
            raise InputError(
                f"{name}: expected the shape {shape}, or one that broadcasts to it, not {array.shape}"
            ) from None

    def _mask(self, mask: Values | None) -> object:
        return None if mask is None else self._given("mask", mask, self._rows, "bool")

    def _call(self, call: Callable[..., None], *arguments: object) -> None:
        try:
            call(self._index, *arguments)
        except TypeError:
            raise InputError("an array that is used in place must be contiguous, and `out` must be writable") from None

    @overload
    def get(self, field: RobotField) -> NDArray[np.float32]: ...
    @overload
    def get(self, field: RobotField, out: Out) -> Out: ...

    def get(self, field: RobotField, out: Any = None) -> Any:
        """A new NumPy array, or else `out`, filled. A world that has stopped has NaN."""
        shape = self.shape(field)
        out = np.empty(shape, np.float32) if out is None else out
        self._call(self._native.robot_get, FIELDS.index(field), self._in_place("out", out, shape, "float32"))
        return out

    def set(self, field: RobotField, values: Values, mask: Values | None = None) -> None:
        """In the worlds of the mask, or in all. New positions keep the velocities, and the reverse."""
        given = self._given(field, values, self.shape(field))
        self._call(self._native.robot_set, FIELDS.index(field), given, self._mask(mask))

    def reset(
        self,
        positions: Values | RobotKeyframe | None = None,
        velocities: Values | None = None,
        mask: Values | None = None,
    ) -> None:
        """Begins an episode, by default from `start`. It forgets the controls and the contacts, and keeps the scales.

        A keyframe in place of the positions gives the velocities and the controls too.
        """
        if isinstance(key := positions, RobotKeyframe):
            self.reset(key.positions, key.velocities if velocities is None else velocities, mask)
            return self.set("controls", key.controls, mask)
        q = self._given("positions", self.start.positions if key is None else key, self.shape("positions"))
        v = self._given(
            "velocities", self.start.velocities if velocities is None else velocities, self.shape("velocities")
        )
        self._call(self._native.robot_reset, q, v, self._mask(mask))
