"""The words for each choice, in the order of the C++ enumerators."""

import difflib
from collections.abc import Iterable
from typing import Literal, get_args

from ._errors import InputError

Backend = Literal["auto", "cuda", "cpu", "reference"]
BodyType = Literal["dynamic", "static", "kinematic", "particle"]
JointType = Literal["ball", "hinge", "slider", "fixed", "distance", "spring", "gear"]
PathType = Literal["still", "keyframes", "parabola", "spring"]

BACKENDS: tuple[str, ...] = get_args(Backend)
BODY_TYPES: tuple[str, ...] = get_args(BodyType)
JOINT_TYPES: tuple[str, ...] = get_args(JointType)
PATH_TYPES: tuple[str, ...] = get_args(PathType)
MOTOR_MODES = ("velocity", "effort", "servo")
JOINT_STATUSES = ("holding", "broken", "orphaned")
CONTACT_CHANGES = ("begin", "end")
SENSOR_CHANGES = ("enter", "stay", "exit")


def unknown(name: str, kind: str, word: object, known: Iterable[str]) -> InputError:
    choices = [choice for choice in known if choice]
    if close := difflib.get_close_matches(str(word), choices, 1):
        remedy = f"did you mean {close[0]!r}?"
    else:
        remedy = f"use one of {', '.join(choices[:20])}" if choices else "there is none with a name"
    return InputError(f"{name}: unknown {kind} {word!r}; {remedy}")


def choice(name: str, word: object, words: tuple[str, ...]) -> int:
    if not isinstance(word, str) or word not in words:
        raise unknown(name, "choice", word, words)
    return words.index(word)
