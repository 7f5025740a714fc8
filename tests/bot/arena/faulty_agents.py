"""Agents that each do one thing wrong."""

import sys
import time

import numpy as np

from engine.agent import Agent, Thoughts
from engine.errors import SetupError
from engine.orders import Direction, Order


class Idle(Agent):
    def act(self, state, player, deadline):
        return []


class ThrowsAtOnce(Idle):
    def __init__(self):
        raise KeyError("plan")


class ExitsAtOnce(Idle):
    def __init__(self):
        sys.exit()


class ExitsInPrepare(Idle):
    def prepare(self, state, deadline):
        sys.exit(3)


class ExitsOnFrame2(Idle):
    def act(self, state, player, deadline):
        return sys.exit(3) if state.time == 2 else []


class ReturnsNothing(Idle):
    def act(self, state, player, deadline):
        return None


class NeverStarts(Idle):
    def __init__(self):
        time.sleep(10)


class Hangs(Idle):
    def act(self, state, player, deadline):
        time.sleep(4)


class Slow(Idle):
    def act(self, state, player, deadline):
        time.sleep(0.05)
        return []


class Lawless(Idle):
    def act(self, state, player, deadline):
        return [Order.wait(999), Order.move(state.units_of(1 - player)[0].id, Direction.UP)]


class UnfitAtOnce(Idle):
    def __init__(self):
        raise SetupError("the install failed")


class Unfit(Idle):
    def act(self, state, player, deadline):
        raise SetupError("the install failed")


class ExitsInClose(Idle):
    def close(self):
        sys.exit()


class ExitsInThoughts(Idle):
    def thoughts(self):
        sys.exit()


class DictThoughts(Idle):
    def thoughts(self):
        return {"plan": "wait"}


class NumpyThoughts(Idle):
    def thoughts(self):
        return Thoughts(iterations=np.int64(3), value=np.float32(0.5))
