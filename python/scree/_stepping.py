"""Long steps in short runs, between which Python takes its signals."""

import threading
import time
from collections.abc import Callable

from ._values import whole

MAX_STEPS = 10**15
RUN_SECONDS = 0.05
# Steps get dearer at once when a pile lands or wakes, so quick ones are not trusted far.
GROWTH = 4
LONGEST_RUN = 128
LONGEST_FIRST_RUN = 8


class Stepper:
    def __init__(self) -> None:
        self.turn = threading.RLock()  # so that two threads' calls do not mix their events
        self.run_length = 1

    def step(self, count: object, run: Callable[[int, bool], object]) -> None:
        """`run` takes a number of steps, and whether they go on from a run of the same call."""
        left = whole("count", count, most=MAX_STEPS)
        with self.turn:
            self.run_length = min(self.run_length, LONGEST_FIRST_RUN)
            goes_on = False
            while left > 0 or not goes_on:
                steps = min(left, self.run_length)
                began = time.perf_counter()
                run(steps, goes_on)
                fitting = int(RUN_SECONDS * steps / max(time.perf_counter() - began, 1e-9))
                self.run_length = max(1, min(fitting, max(GROWTH * steps, self.run_length), LONGEST_RUN))
                left -= steps
                goes_on = True
