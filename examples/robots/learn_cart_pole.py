"""Learns to balance the pole, by the cross-entropy method on a linear policy. It needs `pip install gymnasium`."""

import sys
import time

import numpy as np
from cart_pole_env import EPISODE_STEPS, CartPoles
from numpy.typing import NDArray

WORLDS, ELITE, MOST_GENERATIONS = 256, 16, 40


def returns_of(env: CartPoles, policies: NDArray[np.float64]) -> NDArray[np.float64]:
    """Of one episode in each world, with a row of weights for each."""
    observations, _ = env.reset()
    returns, going = np.zeros(WORLDS), np.ones(WORLDS, bool)
    while going.any():
        actions = np.sum(observations * policies, axis=1, keepdims=True)
        observations, rewards, terminated, truncated, _ = env.step(actions)
        returns += rewards * going
        going &= ~(terminated | truncated)
    return returns


def main() -> int:
    began = time.perf_counter()
    random = np.random.default_rng(0)
    env = CartPoles(WORLDS)
    env.reset(seed=0)
    mean, spread = np.zeros(4), np.ones(4)
    for generation in range(MOST_GENERATIONS):
        trial = returns_of(env, np.tile(mean, (WORLDS, 1)))
        print(f"{time.perf_counter() - began:5.1f} s, generation {generation}: up for {trial.mean():.0f} steps")
        if trial.min() == EPISODE_STEPS:
            print(f"All {WORLDS} poles stay up, with the weights {mean.round(2)}")
            return 0
        policies = random.normal(mean, spread, (WORLDS, 4))
        best = policies[np.argsort(returns_of(env, policies))[-ELITE:]]
        mean, spread = best.mean(axis=0), best.std(axis=0) + 0.05
    return 1


if __name__ == "__main__":
    sys.exit(main())
