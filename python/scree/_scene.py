"""Scenes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import File, describe
from ._bodies import BodyFields, body_table, new_ids
from ._errors import InputError
from ._json_text import Overrides, assignments, json_text
from ._values import file_name

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Scene:
    """What a world starts from. A world that has been made is not affected by later changes to its scene."""

    def __init__(self, source: File | Mapping[str, Any], overrides: Overrides = (), *, folder: File = ".") -> None:
        """Reads a JSON file, or a dict with the same keys, which may hold NumPy values.

        overrides: As {"settings.dt": 0.01}, or as the command's ["settings.dt=0.01"].
        folder: Where a dict's meshes and dumps are looked for. A file's are beside it.
        """
        if isinstance(source, Mapping):
            label = file_name("folder", folder) / "<scene>"
            self._native = _native.Scene.parse(json_text("scene", source), label, assignments(overrides))
        else:
            self._native = _native.Scene.load(file_name("scene", source), assignments(overrides))

    @classmethod
    def _around(cls, native: _native.Scene) -> Scene:
        scene = cls.__new__(cls)
        scene._native = native
        return scene

    def copy(self) -> Scene:
        """An equal scene, to which other bodies may be added."""
        return self._around(self._native.copy())

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> Scene:
        return self.copy()

    @property
    def dt(self) -> float:
        """The length of a step, in seconds."""
        return self._native.dt()

    @property
    def steps(self) -> int:
        """How many steps the `scree run` command would take."""
        return self._native.steps()

    @property
    def shapes(self) -> list[str]:
        """The names of its shapes, by the index that a state gives. One that was written in place has ""."""
        return self._native.shapes()

    @property
    def materials(self) -> list[str]:
        """The names of its materials, by index. One that was written in place has ""."""
        return self._native.materials()

    def add_bodies(self, shape: ArrayLike, **fields: Unpack[BodyFields]) -> NDArray[np.uint32]:
        """Appends bodies, each with the name or index of one of the scene's shapes, and returns their ids.

        The ids of fills and emitters come after these and so move up, and the scene's joints and springs follow them.
        The ranges of the values are checked when a world is made.
        """
        table, rows = body_table(self._native.shapes(), self._native.materials(), shape, fields)
        return new_ids(self._native.add_bodies(table), table, rows)


SceneLike = Scene | File | Mapping[str, Any]


def native_scene(source: SceneLike) -> _native.Scene:
    if isinstance(source, list | tuple):
        raise InputError(f"scene: expected a Scene, a dict or the path of a file, not {describe(source)}")
    return (source if isinstance(source, Scene) else Scene(source))._native
