"""Turns dicts into the JSON that the scene's parser reads."""

import json
import math
import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ._arrays import describe
from ._errors import InputError
from ._values import each, text

Overrides = Mapping[str, Any] | Iterable[str]

MAX_DEPTH = 64


def plain(value: object) -> object:
    if isinstance(value, np.floating):
        return float(value)
    if isinstance(value, np.ndarray | np.integer | np.bool_):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, range):
        return list(value)
    raise TypeError(f"{describe(value)} cannot be part of a scene; use dicts, lists, arrays, numbers and text")


def raise_first_fault(place: str, value: object, depth: int = 0) -> None:
    """json does not say where it failed."""
    if depth > MAX_DEPTH:
        raise InputError(f"{place[:60]}...: it is nested more than {MAX_DEPTH} deep, or holds itself")
    if not isinstance(value, dict | list | tuple | str | int | float | None):
        try:
            value = plain(value)
        except TypeError as error:
            raise InputError(f"{place}: {error}") from None
    if isinstance(value, float) and not math.isfinite(value):
        raise InputError(f"{place}: {value} is not a finite number")
    if isinstance(value, dict):
        for key, item in value.items():
            raise_first_fault(f"{place}.{text(f'a key of {place}', key)}", item, depth + 1)
    elif isinstance(value, list | tuple):
        for i, item in enumerate(value):
            raise_first_fault(f"{place}[{i}]", item, depth + 1)


def json_text(name: str, value: object) -> str:
    try:
        return json.dumps(value, default=plain, allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        problem = error
    raise_first_fault(name, value)
    raise InputError(f"{name}: {problem}")


def assignments(overrides: Overrides) -> list[str]:
    if isinstance(overrides, Mapping):
        return [f"{text('a key of overrides', key)}={json_text(key, value)}" for key, value in overrides.items()]
    return each(text)("overrides", overrides)
