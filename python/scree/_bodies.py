"""Bodies from arrays."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import Column, Table, as_array, describe, ids, ids_or_names, numbers, quaternions, shaped_table, vectors
from ._errors import InputError
from ._fields import TABLES
from ._values import Check, checked, each, text
from ._words import BODY_TYPES, BodyType, choice, unknown


class BodyFields(TypedDict, total=False):
    """A body's keys in a scene. Each takes one value for all the bodies, or an array with a value for each.

    material: The name or index of one of the scene's.
    name: Text for one body, or a list with a name for each.
    lock_position, lock_rotation: Letters of "xyz", or three booleans.
    """

    type: BodyType | ArrayLike
    material: ArrayLike
    name: str | Sequence[str]
    position: ArrayLike
    orientation: ArrayLike
    velocity: ArrayLike
    angular_velocity: ArrayLike
    mass: ArrayLike
    inertia: ArrayLike
    linear_damping: ArrayLike
    angular_damping: ArrayLike
    scale: ArrayLike
    group: ArrayLike
    mask: ArrayLike
    lock_position: ArrayLike
    lock_rotation: ArrayLike
    surface_velocity: ArrayLike


def index_of(kind: str, word: str, names: Sequence[str]) -> int:
    if not word or word not in names:
        raise unknown(kind, "name", word, names)
    return names.index(word)


def entries(kind: str, value: object, names: Sequence[str]) -> Column:
    if isinstance(value, dict):
        raise InputError(f'{kind}: list it in the scene\'s "{kind}s", and give its name here')
    column = ids_or_names(kind, value, lambda word: index_of(kind, word, names))
    if (column.values >= len(names)).any():
        raise InputError(f"{kind}: there is no {kind} {column.values.max():.0f}; the scene has {len(names)}")
    return column


def body_types(name: str, value: object) -> Column:
    if as_array(name, value).dtype.kind != "U":
        raise InputError(f"{name}: expected {', '.join(BODY_TYPES)}, not {describe(value)}")
    return ids_or_names(name, value, lambda word: choice(name, word, BODY_TYPES))


def axes(name: str, value: object) -> Column:
    if isinstance(value, str) and set(value) <= set("xyz"):
        value = [axis in value for axis in "xyz"]
    array = as_array(name, value)
    if array.dtype.kind != "b":
        raise InputError(f'{name}: expected letters of "xyz", or three booleans, not {describe(value)}')
    return vectors(name, array.astype(np.uint8))


BY_KIND: dict[str, Check[Column]] = {
    "choice": body_types,
    "whole": ids,
    "number": numbers,
    "vector": vectors,
    "quaternion": quaternions,
    "axes": axes,
}
COLUMN_CHECKS = {row.key: BY_KIND[row.kind] for row in TABLES["body"] if row.key not in ("name", "shape", "material")}


def body_table(
    shapes: Sequence[str], materials: Sequence[str], shape: ArrayLike, fields: BodyFields
) -> tuple[Table, tuple[int, ...]]:
    names = fields.get("name")
    listed = [] if names is None else each(text)("name", [names] if isinstance(names, str) else names)
    checks = COLUMN_CHECKS | {
        "material": lambda key, value: entries(key, value, materials),
        "name": lambda key, value: numbers(key, 0 if isinstance(value, str) else np.zeros(len(listed))),  # for its rows
    }
    table, rows = shaped_table({"shape": entries("shape", shape, shapes), **checked("", fields, checks)})
    if names is not None:
        if len(listed) != table["count"]:
            raise InputError(f"name: no two bodies may share one; give {table['count']} names, not {len(listed)}")
        table["name"] = listed
    return table, rows


def new_ids(first: int, table: Table, rows: tuple[int, ...]) -> NDArray[np.uint32]:
    return np.arange(first, first + table["count"], dtype=np.uint32).reshape(rows)
