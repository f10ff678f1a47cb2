"""The joints and sensors that are added to a running world."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypedDict

from numpy.typing import ArrayLike

from ._arrays import Table
from ._bodies import index_of
from ._descriptions import JointSettings, check_joint_settings
from ._errors import InputError
from ._values import checked, flag, number, quaternion, text, vector, whole
from ._words import JOINT_TYPES, choice


class JointFields(JointSettings, total=False):
    """A joint's keys in a scene, but for its type and its bodies."""

    name: str | None
    anchor: ArrayLike | None
    anchor_b: ArrayLike | None
    axis: ArrayLike | None


class SensorFields(TypedDict, total=False):
    """A sensor's keys in a scene, but for its shape and its pose."""

    name: str
    scale: float
    mask: int
    sees_static: bool
    reports_stays: bool


def new_joint(type: str, a: object, b: object, fields: JointFields, body_id: Callable[[object], int]) -> Table:
    settings: Table = dict(fields)
    placing = {key: settings.pop(key, None) for key in ("name", "anchor", "anchor_b", "axis")}
    joint = checked(
        "",
        {"type": type, "a": a, "b": b, **placing},
        {
            "type": lambda key, word: choice(key, word, JOINT_TYPES),
            **dict.fromkeys("ab", lambda _, body: body_id(body)),
            **dict.fromkeys(["anchor", "anchor_b", "axis"], vector),
            "name": text,
        },
        ["type", "a", "axis"] if type in ("hinge", "slider") else ["type", "a"],
    )
    if type == "spring" and settings.get("stiffness") is None:
        raise InputError("stiffness: it is required")
    return joint | check_joint_settings("", settings)


def new_sensor(shapes: Sequence[str], shape: int | str, pose: Table, fields: SensorFields) -> Table:
    index = index_of("shape", shape, shapes) if isinstance(shape, str) else whole("shape", shape)
    checks: Table = {"name": text, "scale": number, "mask": whole, "sees_static": flag, "reports_stays": flag}
    checks |= {"position": vector, "orientation": quaternion}
    return {"shape": index, **checked("", pose | dict(fields), checks, pose)}
