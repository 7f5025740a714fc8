"""A script that harvests, builds a barracks and attacks with Heavy units.

microrts-bot match py:examples/script.py:Heavies light-rush
"""

from bot.toolkit import Bot, Commander


class Heavies(Bot):
    def __init__(self, seed: int = 0, workers: int = 2) -> None:
        """workers: How many to keep harvesting."""
        super().__init__(seed)
        self.workers = workers

    def play(self, me: Commander) -> None:
        if len(me.workers) >= self.workers and me.count("Barracks") == 0:
            me.build("Barracks")
        me.train("Heavy")
        if me.count("Worker") < self.workers:
            me.train("Worker")
        me.attack(me.soldiers)
        if me.piles:
            me.harvest(me.workers)
        else:
            me.attack(me.workers)
