"""Gymnasium environments of cart_pole.xml. After `import cart_pole_env`, `gymnasium.make_vec(ID, 4096)` gives one."""

from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import scree
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

ID = "ScreeCartPole-v0"
SCENE = {"settings": {"dt": 0.02}, "robots": [{"file": str(Path(__file__).with_name("cart_pole.xml"))}]}
EPISODE_STEPS = 500
FALLEN = np.array([2.4, 0.21])  # m of travel, and rad of tilt

Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]
Info = dict[str, Any]


class CartPoles(VectorEnv[Floats, Floats, NDArray[Any]]):
    """An observation is the travel, the tilt and their rates. Each step that the pole stays up earns 1."""

    def __init__(self, num_envs: int = 1, max_episode_steps: int = EPISODE_STEPS) -> None:
        self.metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}
        self.worlds = scree.Worlds(SCENE, num_envs)
        self.robot = self.worlds.robot()
        self.num_envs, self.most_steps = num_envs, max_episode_steps
        self.single_observation_space = gymnasium.spaces.Box(-100, 100, (4,))
        self.single_action_space = gymnasium.spaces.Box(*self.robot.control_range.T)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.steps = np.zeros(num_envs, int)
        self.ended = np.zeros(num_envs, bool)

    def restart(self, mask: Flags) -> None:
        positions, velocities = self.np_random.uniform(-0.05, 0.05, (2, self.num_envs, 2))
        self.robot.reset(positions, velocities, mask)
        self.steps[mask], self.ended[mask] = 0, False

    def observe(self) -> Floats:
        return np.hstack([self.robot.get("positions"), self.robot.get("velocities")])

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        super().reset(seed=seed)
        self.restart((options or {}).get("reset_mask", np.ones(self.num_envs, bool)))
        return self.observe(), {}

    def step(self, actions: Floats) -> tuple[Floats, NDArray[np.float64], Flags, Flags, Info]:
        self.robot.set("controls", actions)
        self.worlds.step()
        self.steps += 1
        rewards = np.where(self.ended, 0.0, 1.0)
        if self.ended.any():
            self.restart(self.ended.copy())
        observations = self.observe()
        terminated = np.any(np.abs(observations[:, :2]) > FALLEN, axis=1)
        truncated = self.steps >= self.most_steps
        self.ended = terminated | truncated
        return observations, rewards, terminated, truncated, {}


class CartPole(gymnasium.Env[Floats, Floats]):
    """One of them, for programs that take no vector."""

    def __init__(self) -> None:
        self.all = CartPoles()
        self.observation_space, self.action_space = self.all.single_observation_space, self.all.single_action_space

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        super().reset(seed=seed)
        self.all.np_random = self.np_random
        return self.all.reset()[0][0], {}

    def step(self, action: Floats) -> tuple[Floats, float, bool, bool, Info]:
        observations, rewards, terminated, _, _ = self.all.step(action[None])
        return observations[0], float(rewards[0]), bool(terminated[0]), False, {}


gymnasium.register(
    ID,
    entry_point="cart_pole_env:CartPole",
    vector_entry_point="cart_pole_env:CartPoles",
    max_episode_steps=EPISODE_STEPS,
)
