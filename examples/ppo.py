"""PPO in plain NumPy, which learns to beat `random` on an 8x8 map. Train it, then play it:

python examples/ppo.py
microrts-bot match py:examples/ppo.py:Trained random --map duel8x8 --table 1
"""

import argparse
import time
from collections import deque

import gymnasium
import numpy as np
from numpy import ndarray

from bot.rl.encoding import ACTION_SIZES, MASK_SIZE
from bot.rl.policy import PolicyAgent

GAMES, STEPS, EPOCHS, MINIBATCHES = 64, 256, 2, 4
DISCOUNT, GAE_LAMBDA, CLIP, LEARNING_RATE = 0.997, 0.98, 0.2, 2e-3
REWARD_WEIGHT = (1, 0.02, 0.05, 0, 0.05, 0)
SIDE, PLANES, RADIUS, HIDDEN = 8, 27, 2, 64
PARTS = np.cumsum([0, *ACTION_SIZES[:-1]])
"""Where each part of an action starts among the logits."""


class Network:
    """Two layers without biases, with their gradients and Adam."""

    def __init__(self, inputs: int, outputs: int, rng: np.random.Generator) -> None:
        first = rng.normal(0, 0.1, (inputs, HIDDEN)).astype(np.float32)
        self.weights = [first, np.zeros((HIDDEN, outputs), np.float32)]
        self.moments = [np.zeros((2, *each.shape), np.float32) for each in self.weights]

    def __call__(self, inputs: ndarray) -> ndarray:
        self.inputs, self.hidden = inputs, np.tanh(inputs @ self.weights[0])
        return self.hidden @ self.weights[1]

    def ascend(self, slope: ndarray) -> None:
        """Follow the objective's gradient with respect to the last outputs."""
        slope = slope.astype(np.float32) / len(slope)
        inner = slope @ self.weights[1].T * (1 - self.hidden**2)
        gradients = self.inputs.T @ inner, self.hidden.T @ slope
        for weights, (mean, square), gradient in zip(
            self.weights, self.moments, gradients, strict=True
        ):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            weights += LEARNING_RATE * mean / (np.sqrt(square) + 1e-6)


def new_actor(rng: np.random.Generator) -> Network:
    return Network((2 * RADIUS + 1) ** 2 * PLANES + SIDE**2, MASK_SIZE, rng)


def choose(
    actor: Network, observations: ndarray, masks: ndarray, rng: np.random.Generator
) -> tuple[ndarray, tuple[ndarray, ...]]:
    """The actions, and a sample for each unit that has a choice. It sees the cells around it."""
    games, cells = np.nonzero(masks[..., 1 : ACTION_SIZES[0]].any(axis=2))
    padded = np.pad(observations, [(0, 0), (RADIUS, RADIUS), (RADIUS, RADIUS), (0, 0)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, (2 * RADIUS + 1,) * 2, (1, 2))
    around = windows[games, cells // SIDE, cells % SIDE].reshape(-1, windows[0, 0, 0].size)
    inputs = np.hstack([around, np.eye(SIDE**2)[cells]], dtype=np.float32)
    allowed = masks[games, cells]
    logs = log_softmax(actor(inputs), allowed)
    noisy = logs + rng.gumbel(size=logs.shape)  # Its greatest is a draw from the softmax.
    parts = np.stack([each.argmax(axis=1) for each in np.split(noisy, PARTS[1:], axis=1)], axis=1)
    actions = np.zeros((*masks.shape[:2], len(PARTS)), np.int64)
    actions[games, cells] = parts
    chosen = np.zeros_like(allowed)
    np.put_along_axis(chosen, PARTS + parts, True, axis=1)
    return actions, (games, inputs, allowed, chosen, (logs * chosen).sum(axis=1))


def log_softmax(logits: ndarray, allowed: ndarray) -> ndarray:
    """Within each part of the action."""
    logits = np.where(allowed, logits, -1e8)
    logits -= np.maximum.reduceat(logits, PARTS, axis=1).repeat(ACTION_SIZES, axis=1)
    totals = np.add.reduceat(np.exp(logits), PARTS, axis=1)
    return logits - np.log(totals).repeat(ACTION_SIZES, axis=1)


def summary(observations: ndarray) -> ndarray:
    """What the critic sees: the sum of each plane over nobody's, own and enemy cells."""
    cells = observations.reshape(-1, SIDE**2, PLANES).astype(np.float32)
    return np.log1p(cells[..., 10:13].transpose(0, 2, 1) @ cells).reshape(len(cells), -1)


def advantages_of(rewards: ndarray, ends: ndarray, values: ndarray) -> ndarray:
    advantages = np.zeros_like(values)
    for step in reversed(range(STEPS)):
        future = values[step + 1] + GAE_LAMBDA * advantages[step + 1]
        advantages[step] = rewards[step] + DISCOUNT * ~ends[step] * future - values[step]
    return advantages[:-1]


def improve_actor(actor: Network, advantages: ndarray, *samples: ndarray) -> None:
    """One step on PPO's clipped objective."""
    inputs, allowed, chosen, old_logs = samples
    logs = log_softmax(actor(inputs), allowed)
    ratios = np.exp((logs * chosen).sum(axis=1) - old_logs)
    is_clipped = np.sign(advantages) * (ratios - 1) > CLIP
    actor.ascend((advantages * ratios * ~is_clipped)[:, None] * (chosen - np.exp(logs)) * allowed)


def train(updates: int, seed: int) -> Network:
    settings = {"planes": PLANES, "dtype": np.uint8, "reward_weight": REWARD_WEIGHT}
    env = gymnasium.make_vec(
        "bot.rl:MicroRTS-v0", num_envs=GAMES, map="duel8x8", opponent="random", **settings
    )
    observations, _ = env.reset(seed=seed)
    rng, wins, start = np.random.default_rng(seed), deque(maxlen=200), time.perf_counter()
    actor, critic = new_actor(rng), Network(3 * PLANES, 1, rng)
    for update in range(1, updates + 1):
        summaries, rewards, ends, samples = [summary(observations)], [], [], []
        for step in range(STEPS):
            actions, (games, *sample) = choose(actor, observations, env.action_masks(), rng)
            observations, reward, terminated, truncated, info = env.step(actions)
            samples.append((step * GAMES + games, *sample))
            summaries.append(summary(observations))
            rewards.append(reward)
            ends.append(terminated | truncated)
            wins.extend(info["raw_rewards"][ends[-1], 0] > 0)

        states = np.concatenate(summaries)
        values = critic(states).reshape(STEPS + 1, GAMES)
        advantages = advantages_of(np.array(rewards), np.array(ends), values)
        returns = (advantages + values[:-1]).reshape(-1, 1)
        moments, *columns = map(np.concatenate, zip(*samples, strict=True))
        merits = advantages.ravel()[moments]
        merits = (merits - merits.mean()) / (merits.std() + 1e-8)
        for _ in range(EPOCHS):
            for batch in np.array_split(rng.permutation(len(merits)), MINIBATCHES):
                improve_actor(actor, merits[batch], *(each[batch] for each in columns))
            for batch in np.array_split(rng.permutation(len(returns)), MINIBATCHES):
                critic.ascend(returns[batch] - critic(states[batch]))
        if update % 5 == 0 or update == updates:
            progress = f"{time.perf_counter() - start:4.0f} s {update * STEPS * GAMES:>10,} steps"
            print(f"{progress}: won {sum(wins)} of the last {len(wins)} games", flush=True)
    env.close()
    return actor


class Trained(PolicyAgent):
    """Plays on 8x8 maps."""

    planes = PLANES

    def __init__(self, seed: int, weights: str = "ppo.npz") -> None:
        self.rng = np.random.default_rng(seed)
        self.actor = new_actor(self.rng)
        with np.load(weights) as arrays:
            self.actor.weights = list(arrays.values())

    def policy(self, observations: ndarray, masks: ndarray) -> ndarray:
        return choose(self.actor, observations, masks, self.rng)[0]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train against `random`, and save the weights.")
    parser.add_argument("--updates", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", default="ppo.npz")
    options = parser.parse_args()
    np.savez(options.out, *train(options.updates, options.seed).weights)
