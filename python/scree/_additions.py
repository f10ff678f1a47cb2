"""The joints and sensors that are added to a running world."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypedDict

from numpy.typing import ArrayLike

from ._arrays import Table
from ._bodies import index_of
from ._descriptions import JointSettings, check_joint_settings
from ._errors import InputError
from ._values import checked, each, flag, number, quaternion, text, vector, whole
from ._words import JOINT_TYPES, choice


class GearTerm(TypedDict, total=False):
    """A hinge or a slider, by its id or its name, and what its coordinate is multiplied by."""

    joint: int | str
    ratio: float


class JointFields(JointSettings, total=False):
    """A joint's keys in a scene, but for its type and its bodies."""

    name: str | None
    anchor: ArrayLike | None
    anchor_b: ArrayLike | None
    axis: ArrayLike | None
    position: float | None
    terms: Sequence[GearTerm] | None


class SensorFields(TypedDict, total=False):
    """A sensor's keys in a scene, but for its shape and its pose."""

    name: str
    scale: float
    mask: int
    sees_static: bool
    reports_stays: bool


def new_joint(type: str, a: object, b: object, fields: JointFields, id_of: Callable[[str, object], int]) -> Table:
    settings: Table = dict(fields)
    placing = {key: settings.pop(key, None) for key in ("name", "anchor", "anchor_b", "axis", "position", "terms")}
    term_checks: Table = {"joint": lambda _, joint: id_of("joint", joint), "ratio": number}
    required = {"hinge": ["a", "axis"], "slider": ["a", "axis"], "gear": ["terms"]}.get(str(type), ["a"])
    joint = checked(
        "",
        {"type": type, "a": a, "b": b, **placing},
        {
            "type": lambda key, word: choice(key, word, JOINT_TYPES),
            **dict.fromkeys("ab", lambda _, body: id_of("body", body)),
            **dict.fromkeys(["anchor", "anchor_b", "axis"], vector),
            "name": text,
            "position": number,
            "terms": each(partial(checked, checks=term_checks, required=["joint"])),
        },
        ["type", *required],
    )
    if type == "spring" and settings.get("stiffness") is None:
        raise InputError("stiffness: it is required")
    return joint | check_joint_settings("", settings)


def new_sensor(shapes: Sequence[str], shape: int | str, pose: Table, fields: SensorFields) -> Table:
    index = index_of("shape", shape, shapes) if isinstance(shape, str) else whole("shape", shape)
    checks: Table = {"name": text, "scale": number, "mask": whole, "sees_static": flag, "reports_stays": flag}
    checks |= {"position": vector, "orientation": quaternion}
    return {"shape": index, **checked("", pose | dict(fields), checks, pose)}
