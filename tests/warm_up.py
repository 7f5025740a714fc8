"""Compiles every kernel once, before tests that run side by side and against clocks."""

import bot.toolkit  # noqa: F401
from bot.agents import load_agent, preset_names

if __name__ == "__main__":
    for name in preset_names():
        load_agent(name).warm_up()
