"""One game of an environment, from episode to episode: all that its kernels leave to Python."""

from collections.abc import Sequence

from bot.arena.maps import Map
from bot.arena.players import Player
from bot.replay.format import Engine, Header, Participant
from bot.replay.recorder import Recorder, fresh_path
from bot.rl.encoder import Encoder, Layout
from bot.rl.opponent import AgentOpponent, script_number
from bot.rl.settings import EnvSettings
from bot.rl.stepping import GameRecord
from bot.scripts.context import listed
from engine.budget import DEFAULT_BUDGET
from engine.compiler.records import as_numpy
from engine.game import survivors_in, winner_in
from engine.kernels.rng import seed_rng
from engine.kernels.world import NONE
from engine.limits import MAX_NUMBER
from engine.outcome import Turn, broken_off_result, final_result
from engine.state import State

Seats = Sequence[int | Player]
"""For each seat, its row in the policy's arrays, or the opponent."""


class EnvGame:
    def __init__(
        self, record: GameRecord, seats: Seats, layout: Layout, start: State, settings: EnvSettings
    ) -> None:
        self.encoder = Encoder(record.board, layout, start)
        self.rows = {row: seat for seat, row in enumerate(seats) if isinstance(row, int)}
        """The seat of each of its rows."""
        self._record, self._seats, self._settings = record, seats, settings
        self._opponent: AgentOpponent | None = None
        self._header: Header | None = None
        self._recorder: Recorder | None = None
        for seat, holder in enumerate(seats):
            record.rows[seat] = holder if isinstance(holder, int) else NONE
            record.scripts[seat] = NONE if isinstance(holder, int) else script_number(holder)

    @property
    def needs_python(self) -> bool:
        """Whether this episode needs `before_frame` and `after_frame`."""
        return bool(self._opponent or self._header)

    def start(self, chosen: Map, seed: int, *, is_recorded: bool) -> None:
        self.close()
        record = self._record
        self.encoder.load(chosen.state)
        record.frame_limit = min(chosen.state.time + self._settings.max_steps, MAX_NUMBER)
        record.terrain_hash = hash(chosen.state.terrain)
        seed_rng(record.board.world.rng, "rules", seed)
        seed_rng(record.script_rng, "scripts", seed)
        for seat, holder in enumerate(self._seats):
            if isinstance(holder, Player) and record.scripts[seat] == NONE:
                self._opponent = AgentOpponent(holder, seat, seed, self._settings)
        if is_recorded:
            self._header = self._header_of(chosen, seed)

    def state(self) -> State:
        return self.encoder.compiled.read()[0]

    def before_frame(self) -> None:
        compiled = self.encoder.compiled
        self._before = state, slots = compiled.read()
        if self._opponent:
            units, orders = state.by_id, self._record.board.orders[self._opponent.seat]
            given = [
                (slots[order.unit_id], compiled.pack(order, units[order.unit_id]))
                for order in self._opponent.orders(state)
            ]
            as_numpy(orders.given)[: len(given)], orders.count = given, len(given)

    def after_frame(self) -> None:
        if not (self._header and self._settings.replays):
            return
        # The file comes with the first frame, so that an episode that is never played has none.
        if self._recorder is None:
            path = fresh_path(self._settings.replays, self._header)
            self._recorder = Recorder(path, self._header)
        state, slots = self._before
        units = {slots[unit.id]: unit for unit in state.units}
        turns = {}
        for seat in (0, 1):
            given = listed(self._record.board.orders[seat])
            orders = (self.encoder.compiled.unpack(order, units[slot]) for slot, order in given)
            turns[seat] = Turn(orders=tuple(orders))
        self._recorder.frame(state, turns)

    def close(self) -> None:
        """End the episode, finished or not."""
        recorder, opponent = self._recorder, self._opponent
        self._recorder = self._header = self._opponent = None
        if recorder:
            world, final = self._record.board.world, self.state()
            is_elimination = not all(survivors_in(world))
            result = final_result(winner_in(world), final.time, is_elimination=is_elimination)
            is_finished = is_elimination or final.time >= self._record.frame_limit
            recorder.finish(result if is_finished else broken_off_result(final.time), final)
        if opponent:
            opponent.close()

    def _header_of(self, chosen: Map, seed: int) -> Header:
        first, second = (
            each.participant(DEFAULT_BUDGET)
            if isinstance(each, Player)
            else Participant(name="policy")
            for each in self._seats
        )
        return Header(
            players=(first, second),
            engine=Engine.PYTHON,
            map_name=chosen.name,
            seed=seed,
            frame_limit=int(self._record.frame_limit),
            fog=self._settings.fog,
        )
