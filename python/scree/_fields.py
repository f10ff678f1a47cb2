"""The fields of a scene, as host/model/scene_tables.h states them, and the checks of dicts that follow."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

from . import _native
from ._values import Check, checked, each, flag, floats, number, quaternion, vector, whole
from ._words import choice

ALL_TYPES = 0xFFFFFFFF


@dataclass(frozen=True)
class Field:
    """See `Key` in host/model/field.h. `types` and `required_by` have a bit for each value of its owner's type."""

    key: str
    kind: str
    help: str
    depth: int = 0  # of the lists around it
    table: str = ""  # of an object
    words: dict[str, int] = field(default_factory=dict)  # of a choice
    form: str = "plain"
    least: float = 0
    most: float = math.inf
    unit: str = ""
    items: tuple[float, float] = (0, math.inf)
    default: Any = None
    default_text: str = ""
    types: int = ALL_TYPES
    required_by: int = 0


TABLES = {name: [Field(**row) for row in rows] for name, rows in _native.fields().items()}
CHECKS: dict[str, Check[Any]] = {
    "flag": flag,
    "whole": whole,
    "number": number,
    "pair": partial(floats, shape=(2,)),
    "vector": vector,
    "quaternion": quaternion,
}


def check_of(row: Field) -> Check[Any]:
    if row.kind == "choice":
        return partial(choice, words=tuple(row.words))
    check = checker(row.table) if row.table else CHECKS[row.kind]
    return each(check) if row.depth else check


@cache
def checker(table: str, **own: Check[Any]) -> Check[dict[str, Any]]:
    """Checks a dict's keys and the kinds of their values. Ranges are left to the native layer."""
    rows = TABLES[table]
    required = [row.key for row in rows if row.required_by == row.types == ALL_TYPES]
    return partial(checked, checks={row.key: own.get(row.key) or check_of(row) for row in rows}, required=required)
