"""Comparing an agent's settings with a preset's text."""

RENAMED = {
    "first_heats": "first_trials",
    "max_heats": "max_trials",
    "enemies_per_heat": "enemies_per_trial",
}
NOT_SETTINGS = {"version", "kind", "description", "extends"}


def assert_holds(agent, preset):
    """Every value in the preset is the agent's."""
    settings = {key: value for key, value in preset.items() if key not in NOT_SETTINGS}
    assert settings
    _assert_within(settings, agent.values.model_dump(mode="json"))


def _assert_within(given, held):
    if isinstance(given, dict):
        for key, value in given.items():
            _assert_within(value, held[RENAMED.get(key, key)])
    elif isinstance(given, list):
        for pair in zip(given, held, strict=True):
            _assert_within(*pair)
    else:
        assert held == given
