"""Checks what a caller gives as numbers, and lays it out as the native layer's tables."""

import math
import os
import reprlib
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError

MAX_ID = 2**32 - 1

File = str | os.PathLike[str]
Table = dict[str, Any]


def as_array(name: str, value: object) -> NDArray[Any]:
    try:
        only_dlpack = hasattr(value, "__dlpack__") and not hasattr(value, "__array__")
        return np.from_dlpack(cast(Any, value)) if only_dlpack else np.asarray(value)
    except (TypeError, ValueError, RuntimeError, BufferError) as error:
        raise InputError(f"{name}: it cannot be read as an array on the host: {error}") from None


def describe(value: object) -> str:
    return f"an array of {value.dtype}" if isinstance(value, np.ndarray) and value.ndim else reprlib.repr(value)


class Column(NamedTuple):
    """An argument of a bulk call. The last axis holds one value, and the others count rows."""

    name: str
    values: NDArray[Any]


def numbers(name: str, value: object, width: int = 1) -> Column:
    array = as_array(name, value)
    if array.dtype.kind not in "iuf":
        raise InputError(f"{name}: expected numbers, not {describe(value)}")
    if width == 1:
        return Column(name, array[..., np.newaxis])
    if array.shape == (0,):
        array = array.reshape(0, width)
    if array.shape[-1:] != (width,):
        raise InputError(f"{name}: expected the shape ({width},) or (n, {width}), not {array.shape}")
    return Column(name, array)


def vectors(name: str, value: object) -> Column:
    return numbers(name, value, 3)


def quaternions(name: str, value: object) -> Column:
    return numbers(name, value, 4)


def ids(name: str, value: object) -> Column:
    """Also for anything else that is a uint32, such as a mask."""
    array = as_array(name, value)
    kind = array.dtype.kind
    if kind not in "iuf":
        remedy = "; numpy.flatnonzero turns a mask into indices" if kind == "b" and array.ndim else ""
        raise InputError(f"{name}: expected whole numbers from 0 to {MAX_ID}, not {describe(value)}{remedy}")
    wide = array.astype(np.float64)
    sound = (wide >= 0) & (wide <= MAX_ID) & (wide == np.floor(wide))
    if not sound.all():
        place = tuple(int(i) for i in np.argwhere(~sound)[0])
        where = f"{name}{list(place)}" if place else name
        raise InputError(f"{where}: {array[place]} is not a whole number from 0 to {MAX_ID}")
    return Column(name, wide[..., np.newaxis])


def ids_or_names(name: str, value: object, find: Callable[[str], int]) -> Column:
    array = as_array(name, value)
    if array.dtype.kind != "U":
        return ids(name, value if array.ndim == 0 else array)
    words, places = np.unique(array, return_inverse=True)
    found = np.array([find(str(word)) for word in words], dtype=np.float64)
    return Column(name, found[places].reshape(*array.shape, 1))


def shape_of_rows(columns: Mapping[str, Column]) -> tuple[int, ...]:
    many = {column.name: column.values.shape[:-1] for column in columns.values() if column.values.ndim > 1}
    shapes = set(many.values())
    if len(shapes) <= 1:
        return shapes.pop() if shapes else ()
    # NumPy would make n² rows of the shapes (n, 1) and (n,).
    if len({len(shape) for shape in shapes}) == 1:
        try:
            return np.broadcast_shapes(*shapes)
        except ValueError:
            pass
    listing = ", ".join(f"{name} has {' × '.join(map(str, shape))}" for name, shape in many.items())
    raise InputError(f"the arguments differ in their rows: {listing}; give each one value, or the same rows")


def shaped_table(columns: Mapping[str, Column]) -> tuple[Table, tuple[int, ...]]:
    """The table, and the shape that its rows had."""
    shape = shape_of_rows(columns)
    result: Table = {"count": math.prod(shape)}
    for key, (_, values) in columns.items():
        width = values.shape[-1]
        if values.size != width and values.shape[:-1] != shape:
            values = np.broadcast_to(values, (*shape, width))
        result[key] = np.require(values.reshape(-1, width), np.float64, ["C", "A"])
    return result, shape


def table(**columns: Column) -> Table:
    return shaped_table(columns)[0]
