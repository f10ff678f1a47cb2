"""Contacts, joints and events, as an array for each field."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ._arrays import Table
from ._words import CONTACT_CHANGES, JOINT_STATUSES, SENSOR_CHANGES


@dataclass(frozen=True, eq=False)
class Records:
    world: NDArray[np.uint32]  # 0 for a lone World

    def __len__(self) -> int:
        return len(self.world)


@dataclass(frozen=True, eq=False)
class Contacts(Records):
    """The contact points of a step, as they were found at its start, by `world`, `a` and then `b`.

    a, b: The lower id and the higher
    position, normal: Midway between the surfaces, and from a towards b
    separation: m; negative where the bodies overlap
    force: N on b, as a mean over the step
    """

    a: NDArray[np.uint32]
    b: NDArray[np.uint32]
    position: NDArray[np.float64]
    normal: NDArray[np.float64]
    separation: NDArray[np.float64]
    force: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class JointStates(Records):
    """Joints after the last step.

    status: "holding", "broken", or "orphaned" if one of its bodies is gone
    ended_at: The step in which it broke or lost a body
    position, velocity: Its coordinate, and the rate of that
    force, torque: On its body `a`, with the torque about the anchor
    effort: Of its motor or spring
    """

    id: NDArray[np.uint32]
    status: NDArray[np.str_]
    ended_at: NDArray[np.uint64]
    position: NDArray[np.float64]
    velocity: NDArray[np.float64]
    force: NDArray[np.float64]
    torque: NDArray[np.float64]
    effort: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class ContactEvents(Records):
    """Pairs of bodies whose contact had the `change` "begin" or "end" in a `step`, counted from 1.

    impulse: N·s on b, in the step in which it begins, or in all its steps when it ends
    point, normal: Where it began, and from a towards b
    """

    step: NDArray[np.uint64]
    change: NDArray[np.str_]
    a: NDArray[np.uint32]
    b: NDArray[np.uint32]
    impulse: NDArray[np.float64]
    point: NDArray[np.float64]
    normal: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class SensorEvents(Records):
    """Bodies with the `change` "enter", "stay" or "exit" in a `step`, counted from 1."""

    step: NDArray[np.uint64]
    change: NDArray[np.str_]
    sensor: NDArray[np.uint32]
    body: NDArray[np.uint32]


@dataclass(frozen=True, eq=False)
class Events:
    """What happened in the last call that stepped. Each table is ordered by world, by step and then by ids."""

    contacts: ContactEvents
    sensors: SensorEvents
    joint_breaks: JointStates


def columns_of(native: Table, **words: tuple[str, ...]) -> Table:
    """Each array dense, and with words in place of the numbers of those named."""
    return {key: np.array(words[key])[view] if key in words else view.copy() for key, view in native.items()}


def contacts_of(native: Table) -> Contacts:
    return Contacts(**columns_of(native))


def joint_states_of(native: Table) -> JointStates:
    return JointStates(**columns_of(native, status=JOINT_STATUSES))


def events_of(native: Table) -> Events:
    return Events(
        ContactEvents(**columns_of(native["contacts"], change=CONTACT_CHANGES)),
        SensorEvents(**columns_of(native["sensors"], change=SENSOR_CHANGES)),
        joint_states_of(native["joint_breaks"]),
    )
