"""What the words in the plans of our own agents mean."""

import re

# Common words are matched with their neighbours, so that a user's own plan is not misread.
_MEANINGS = {
    r"(\d+) harvesting(?=, )": r"Workers that harvest, for each base: \1.",
    r"(?<=, )(\d+) militia": r"Workers beyond the harvesters, kept for fighting: \1.",
    r"(?<=harvesting, )worker rush": "Workers are trained without pause, to fight.",
    r"(?<=, )(\d+) barracks of ([a-z ]+)": r"Barracks wanted in all: \1. They train \2 soldiers.",
    r"(?<=, )expanding(?=, attack)": "Further bases are built near other piles.",
    r"(?<=, )attack(?=, caution)": "Soldiers set out as soon as they are trained.",
    r"attack at (\d+) and (\d+)%": (
        r"The army sets out once it has at least \1 soldiers and \2% of the enemy's power."
    ),
    r"(?<=, )caution \d+%": (
        "How readily a unit in a fight leaves its errand to dodge, hold or strike. "
        "The default is 100%, and at 0% it never does."
    ),
    r"the learnt strategy(, with .*?(?=: |$))?": (
        "A network chooses the strategy anew every 50 frames, but for any fields that are named."
    ),
    r"first of the portfolio": "The first of the stored strategies, with which a game begins.",
    r"(\d+)% better in simulated games": (
        r"In games simulated from here, it scored \1 points in 100 more than the plan before."
    ),
    r"CollectResources": "The task of training workers and saving up stock.",
    r"BuildAndDefend": "The task of building barracks and an army at home.",
    r"PreventAttack": "The task of driving off an enemy that is near a base.",
    r"AttackOpponent": "The task of destroying the enemy.",
    r"Expand(?= until|: )": "The task of building a base near other piles.",
    r"DigThrough": "The task of harvesting a way through a wall of piles.",
    r"RaidWorkers": "The task in which the oldest soldiers hunt the enemy's workers.",
    r"Finish(?=: )": "The task of playing the game out, with no bounds on the strategy.",
    r"new plan \(([^)]+)\)": r"The planner chose the tasks that follow by these methods: \1.",
}


def explain(plan: str) -> list[tuple[str, str]]:
    """The known words of a plan and its reason, in their order, each with its meaning."""
    matches = (
        (re.search(words, plan, re.MULTILINE), meaning) for words, meaning in _MEANINGS.items()
    )
    found = sorted((each.start(), each[0], each.expand(text)) for each, text in matches if each)
    return [(words, meaning) for _, words, meaning in found]
