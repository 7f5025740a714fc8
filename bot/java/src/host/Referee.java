package host;

import com.eclipsesource.json.JsonArray;
import com.eclipsesource.json.JsonObject;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.Random;
import rts.GameState;
import rts.PartiallyObservableGameState;
import rts.PlayerAction;
import rts.UnitAction;
import rts.units.Unit;

/** One game on the Java engine, in the sequence of microRTS's tournaments. Each frame is reported. */
final class Referee {
    private final PlayerProxy[] seats = new PlayerProxy[2];
    private final GameState state;
    private final int frameLimit;
    private final long pregameMs;
    private final double toleranceMs;
    private final boolean fog;
    private final boolean strictTime;
    private final boolean reportsStates;
    private final StateWriter writer = new StateWriter();

    Referee(JsonObject command) throws Exception {
        Unit.next_ID = 0;
        state = new StateReader(command).read(command.get("state").asObject());
        frameLimit = command.get("frame_limit").asInt();
        pregameMs = command.get("pregame_ms").asLong();
        toleranceMs = command.get("tolerance_ms").asDouble();
        fog = command.get("fog").asBoolean();
        strictTime = command.get("strict_time").asBoolean();
        reportsStates = command.get("states").asBoolean();
        seedEngine(command.get("seed").asLong());
        for (int number = 0; number < 2; number++) {
            seats[number] = new PlayerProxy(number, command.get("seats").asArray().get(number).asObject());
            if (seats[number].listener != null) BotListener.warmUp(state);
        }
    }

    JsonObject ports() {
        JsonArray ports = new JsonArray();
        for (PlayerProxy seat : seats) ports.add(seat.listener == null ? 0 : seat.listener.getLocalPort());
        return new JsonObject().add("ports", ports);
    }

    void stopWaitingAt(int port) throws IOException {
        for (PlayerProxy seat : seats) {
            if (seat.listener != null && seat.listener.getLocalPort() == port) seat.listener.stopWaiting();
        }
    }

    JsonObject play() throws Fault, IllegalAccessException {
        for (PlayerProxy seat : seats) seat.start(state.getUnitTypeTable());
        for (PlayerProxy seat : seats) if (pregameMs > 0) seat.prepare(state, pregameMs);
        while (!state.gameover() && state.getTime() < frameLimit) playFrame();
        return new JsonObject().add("state", writer.next(state))
                .add("eliminated", state.gameover()).add("winner", state.winner());
    }

    void close(Integer winner) throws IOException {
        for (PlayerProxy seat : seats) seat.close(winner);
    }

    private void playFrame() throws Fault, IllegalAccessException {
        JsonObject frame = new JsonObject();
        if (reportsStates) frame.add("state", writer.next(state));
        JsonArray turns = new JsonArray();
        PlayerAction[] replies = {ask(0, turns), ask(1, turns)};
        Events.send("frame", frame.add("turns", turns));
        for (int player = 0; player < 2; player++) {
            PlayerAction reply = replies[player];
            if (!reply.isEmpty()) Watchdog.call(player, Long.MAX_VALUE, () -> state.issueSafe(reply));
        }
        state.cycle();
    }

    private PlayerAction ask(int player, JsonArray turns) throws Fault, IllegalAccessException {
        PlayerProxy seat = seats[player];
        long start = System.nanoTime();
        PlayerAction reply = seat.act(player, fog ? new PartiallyObservableGameState(state, player) : state);
        double spentMs = (System.nanoTime() - start) / 1000 / 1e3;
        boolean late = seat.budgetMs >= 0 && spentMs > seat.budgetMs + toleranceMs;
        if (late && strictTime) {
            throw new Fault(player, "late", "took " + Math.round(spentMs) + " ms of " + seat.budgetMs);
        }
        OrderChecker checker = new OrderChecker(state, player, reply);
        turns.add(new JsonArray().add(StateWriter.orders(checker.accepted)).add(checker.illegal)
                .add(spentMs).add(late).add(seat.newPlayouts()));
        return checker.accepted;
    }

    /** The random generators of damage and of clashes. Bots keep their own. */
    private static void seedEngine(long seed) throws ReflectiveOperationException {
        for (Class<?> owner : new Class<?>[] {UnitAction.class, GameState.class}) {
            Field rng = owner.getDeclaredField("r");
            rng.setAccessible(true);
            ((Random) rng.get(null)).setSeed(seed);
        }
    }
}
