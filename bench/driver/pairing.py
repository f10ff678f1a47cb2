"""Ratios from runs that take turns, so that a slow spell of the machine falls on all alike."""

import statistics
from collections.abc import Callable, Iterable
from typing import TypeVar

from workloads import Json

Result = TypeVar("Result")


def in_turns(repeats: int, *attempts: Callable[[], Result]) -> list[tuple[Result, ...]]:
    """The results of each."""
    return list(zip(*([attempt() for attempt in attempts] for _ in range(repeats)), strict=True))


def ratio(key: str, tops: Iterable[float], bottoms: Iterable[float]) -> Json:
    """The columns for the median over the rounds, and for its range."""
    ratios = [top / bottom for top, bottom in zip(tops, bottoms, strict=True)]
    return {key: statistics.median(ratios), "range": f"{min(ratios):.2f} to {max(ratios):.2f}", "rounds": {key: ratios}}
