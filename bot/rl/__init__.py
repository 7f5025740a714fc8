"""Learning environments with MicroRTS-Py's observations, actions and rewards."""

from importlib.util import find_spec

# A trained policy plays without Gymnasium, as in a competition entry.
if find_spec("gymnasium"):
    import gymnasium

    gymnasium.register(
        "MicroRTS-v0",
        entry_point="bot.rl.env:MicroRtsEnv",
        vector_entry_point="bot.rl.env:MicroRtsVectorEnv",
    )
