"""Writes frames."""

from __future__ import annotations

from . import _native
from ._arrays import File, Table, describe
from ._errors import InputError
from ._stepping import MAX_STEPS
from ._values import file_name, flag, whole
from ._world import World


class Recorder:
    """Writes a world's frames on a thread of its own, as `scree run` does. Use it in a `with` block, or close it."""

    def __init__(
        self,
        world: World,
        dump: File | None = None,
        *,
        every: int = 1,
        contacts: bool = False,
        csv: File | None = None,
        series: File | None = None,
        events: File | None = None,
        overwrite: bool = False,
    ) -> None:
        """Opens the outputs, or raises InputError with no file changed.

        dump: The folder of the native dump. It must be empty or missing, unless `overwrite` is given.
        every: The steps between frames, for `run()` and for the dump's frame rate.
        contacts: Puts the contact points in the dump's frames.
        csv, series: Files for a row for each body, and for a row of totals, at each frame. They are replaced.
        events: A file for a row for each event, of every step that the world takes while this is open.
        """
        if not isinstance(world, World):
            raise InputError(f"world: expected a World, not {describe(world)}")
        outputs = {"dump": dump, "csv": csv, "series": series, "events": events}
        if all(output is None for output in outputs.values()):
            raise InputError("there is nothing to write; give a dump, csv, series or events")
        self._world = world
        self._every = whole("every", every, least=1)
        self._last_recorded: int | None = None
        self._is_open = True
        options: Table = {key: "" if output is None else file_name(key, output) for key, output in outputs.items()}
        options["contacts"] = flag("contacts", contacts)
        options["overwrite"] = flag("overwrite", overwrite)
        options["frame_rate"] = 1 / world.scene.dt / self._every
        self._native = _native.Recorder(world._native, options)

    def record(self) -> None:
        """Queues a frame of the world as it is. Raises RunError if an earlier one could not be written."""
        self._last_recorded = self._world.steps_done
        self._native.record()

    def run(self, steps: int) -> None:
        """Steps the world, and records each multiple of `every`, the end, and the start if that has no frame."""
        end = self._world.steps_done + whole("steps", steps, most=MAX_STEPS)
        if not self._is_open or self._last_recorded != self._world.steps_done:
            self.record()  # which a closed recorder refuses, before any step is lost
        while (done := self._world.steps_done) < end:
            self._world.step(min(self._every - done % self._every, end - done))
            self.record()

    def flush(self) -> None:
        """Waits until every queued frame is written. Raises RunError if one could not be."""
        self._native.flush()

    def close(self) -> None:
        """Flushes, and closes the outputs. A second call does nothing."""
        self._is_open = False
        self._native.close()

    def __enter__(self) -> Recorder:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
