"""Checks single values and dicts of them. Each check takes a name for its error, and returns a plain value."""

import contextlib
import operator
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import SupportsIndex, TypeVar

import numpy as np

from ._arrays import MAX_ID, as_array, describe
from ._errors import InputError
from ._words import unknown

T = TypeVar("T")
Check = Callable[[str, object], T]


def whole(name: str, value: object, least: int = 0, most: int = MAX_ID) -> int:
    result = None
    if isinstance(value, float | np.floating):
        result = int(value) if float(value).is_integer() else None
    elif isinstance(value, SupportsIndex) and not isinstance(value, bool | np.bool_):
        with contextlib.suppress(TypeError):  # an array has __index__ whatever it holds
            result = operator.index(value)
    if result is None or not least <= result <= most:
        raise InputError(f"{name}: expected a whole number from {least} to {most}, not {describe(value)}")
    return result


def floats(name: str, value: object, shape: tuple[int, ...]) -> list[float]:
    array = as_array(name, value)
    if array.dtype.kind not in "iuf" or array.shape != shape:
        given = f"the shape {array.shape}" if array.shape != shape else describe(value)
        raise InputError(f"{name}: expected {f'{shape[0]} numbers' if shape else 'a number'}, not {given}")
    return [float(element) for element in array.flat]


def number(name: str, value: object) -> float:
    return floats(name, value, ())[0]


def vector(name: str, value: object) -> list[float]:
    return floats(name, value, (3,))


def quaternion(name: str, value: object) -> list[float]:
    return floats(name, value, (4,))


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name}: expected True or False, not {describe(value)}")
    return bool(value)


def text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise InputError(f"{name}: expected text, not {describe(value)}")
    try:
        return value.encode().decode()
    except UnicodeError:
        raise InputError(f"{name}: {value!r} is not valid Unicode") from None


def file_name(name: str, value: object) -> Path:
    if not isinstance(value, str | os.PathLike) or not os.fspath(value) or "\0" in os.fsdecode(value):
        raise InputError(f"{name}: expected the path of a file or a folder, not {describe(value)}")
    return Path(os.fsdecode(value))


def each(check: Check[T]) -> Check[list[T]]:
    def check_each(name: str, items: object) -> list[T]:
        if isinstance(items, str | Mapping) or not isinstance(items, Iterable):
            raise InputError(f"{name}: expected a list, not {describe(items)}")
        return [check(f"{name}[{i}]", item) for i, item in enumerate(items)]

    return check_each


def checked(name: str, given: object, checks: Mapping[str, Check[T]], required: Iterable[str] = ()) -> dict[str, T]:
    """A key whose value is None counts as left out. With no `name`, the keys are a call's keywords."""
    if not isinstance(given, Mapping):
        raise InputError(f"{name}: expected a dict, not {describe(given)}")
    prefix = f"{name}." if name else ""
    for key in given:
        if key not in checks:
            raise unknown(name or "arguments", "key" if name else "keyword", key, checks)
    for key in required:
        if given.get(key) is None:
            raise InputError(f"{prefix}{key}: it is required")
    return {key: checks[key](prefix + key, value) for key, value in given.items() if value is not None}
