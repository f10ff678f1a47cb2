"""Writes frames."""

from __future__ import annotations

from . import _native
from ._arrays import File, Table, describe
from ._errors import InputError
from ._stepping import MAX_STEPS
from ._values import file_name, flag, whole
from ._world import World
from ._worlds import Worlds


class Recorder:
    """Writes a world's frames on a thread of its own, as `scree run` does. Use it in a `with` block, or close it."""

    def __init__(
        self,
        world: World | Worlds,
        dump: File | None = None,
        *,
        number: int | None = None,
        every: int = 1,
        contacts: bool = False,
        csv: File | None = None,
        series: File | None = None,
        events: File | None = None,
        overwrite: bool = False,
    ) -> None:
        """Opens the outputs, or raises InputError with no file changed.

        dump: The folder of the native dump. It must be empty or missing, unless `overwrite` is given.
        number: Which of Worlds to record. The outputs hold its present run, and end when it is reset.
        every: The steps between frames, for `run()` and for the dump's frame rate.
        contacts: Puts the contact points in the dump's frames.
        csv, series: Files for a row for each body, and for a row of totals, at each frame. They are replaced.
        events: A file for a row for each event, of every step that the world takes while this is open.
        """
        if not isinstance(world, World | Worlds):
            raise InputError(f"world: expected a World or Worlds, not {describe(world)}")
        if isinstance(world, World) != (number is None):
            raise InputError("number: give it with Worlds, to say which to record, and not with a World")
        self._number = whole("number", number or 0)
        outputs = {"dump": dump, "csv": csv, "series": series, "events": events}
        if all(output is None for output in outputs.values()):
            raise InputError("there is nothing to write; give a dump, csv, series or events")
        self._world = world
        self._every = whole("every", every, least=1)
        self._last_recorded: int | None = None
        options: Table = {key: "" if output is None else file_name(key, output) for key, output in outputs.items()}
        options["contacts"] = flag("contacts", contacts)
        options["overwrite"] = flag("overwrite", overwrite)
        scene = world.scene if isinstance(world, World) else world.scene(self._number)
        options["frame_rate"] = 1 / scene.dt / self._every
        if isinstance(world, World):
            self._native = _native.Recorder(world._native, options)
        else:
            self._native = _native.Recorder(world._native, self._number, options)

    def _progress(self) -> tuple[int, bool]:
        """The steps done, and whether it has stopped."""
        if isinstance(self._world, World):
            return self._world.steps_done, False
        return self._world._native.progress_of(self._number)

    def record(self) -> None:
        """Queues a frame of the world as it is. Raises RunError if an earlier one could not be written."""
        self._native.record()
        self._last_recorded = self._progress()[0]

    def run(self, steps: int) -> None:
        """Steps the world, and records each multiple of `every`, the end, and the start if that has no frame.

        With Worlds it steps them all, and ends early if the recorded one stops.
        """
        done, stopped = self._progress()
        end = done + whole("steps", steps, most=MAX_STEPS)
        self._native.check()  # before any step is lost
        while True:
            if self._last_recorded != done:
                self.record()
            if stopped or done >= end:
                return
            self._world.step(min(self._every - done % self._every, end - done))
            done, stopped = self._progress()

    def flush(self) -> None:
        """Waits until every queued frame is written. Raises RunError if one could not be."""
        self._native.flush()

    def close(self) -> None:
        """Flushes, and closes the outputs. A second call does nothing."""
        self._native.close()

    def __enter__(self) -> Recorder:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
