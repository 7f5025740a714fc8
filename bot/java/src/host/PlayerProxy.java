package host;

import ai.core.AI;
import ai.core.AIWithComputationBudget;
import com.eclipsesource.json.JsonObject;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.Callable;
import rts.GameState;
import rts.PlayerAction;
import rts.units.UnitTypeTable;

/** One player of one game: a Java bot, or a bot behind a socket. Every call to it is watched. */
final class PlayerProxy {
    /** As in the game, -1 sets no limit. */
    final int budgetMs;
    /** Null for a Java bot. */
    final BotListener listener;

    private final int number;
    private final int iterations;
    private final long patienceMs;
    private final String folder;
    private final Constructor<? extends AI> constructor;
    private AI ai;
    private Field playoutCounter;
    private long playoutsReported;

    PlayerProxy(int number, JsonObject spec) throws IOException, Bots.LoadFailure {
        this.number = number;
        budgetMs = spec.get("ms").asInt();
        iterations = spec.get("iterations").asInt();
        patienceMs = spec.get("patience_ms").asLong();
        folder = spec.get("folder").asString();
        boolean isJava = spec.get("bot") != null;
        constructor = isJava ? Bots.constructor(spec.get("bot").asObject(), number) : null;
        listener = isJava ? null : new BotListener(spec.get("encoding").asString());
    }

    void start(UnitTypeTable table) throws Fault {
        ai = watched(0, () -> listener == null ? newBot(table) : listener.acceptBot(budgetMs, iterations, table));
        playoutCounter = Arrays.stream(ai.getClass().getFields())
                .filter(field -> field.getName().equals("total_runs") && field.getType() == long.class)
                .findAny()
                .orElse(null);
    }

    void prepare(GameState state, long milliseconds) throws Fault {
        watched(milliseconds, () -> {
            ai.preGameAnalysis(state, milliseconds, folder);
            return null;
        });
    }

    PlayerAction act(int player, GameState view) throws Fault {
        return watched(budgetMs, () -> {
            try {
                return Objects.requireNonNull(ai.getAction(player, view), "getAction returned null");
            } catch (Exception error) {
                throw listener == null ? error : listener.explain(error);
            }
        });
    }

    /** Since the last call, for the searches that count them. */
    long newPlayouts() throws IllegalAccessException {
        long before = playoutsReported;
        if (playoutCounter != null) playoutsReported = playoutCounter.getLong(ai);
        return Math.max(playoutsReported - before, 0);
    }

    void close(Integer winner) throws IOException {
        try {
            if (ai != null && winner != null) ai.gameOver(winner);
        } catch (Exception error) {
            Events.log(error);
        }
        if (listener != null) listener.close();
    }

    /** Built, not cloned as tournaments do: the clones of some bots lose their settings. */
    private AI newBot(UnitTypeTable table) throws ReflectiveOperationException {
        AI bot = constructor.newInstance(table);
        if (bot instanceof AIWithComputationBudget) {
            ((AIWithComputationBudget) bot).setTimeBudget(budgetMs);
            ((AIWithComputationBudget) bot).setIterationsBudget(iterations);
        }
        bot.reset();
        return bot;
    }

    private <T> T watched(long allowedMs, Callable<T> code) throws Fault {
        // Libraries look for classes and resources there, and the bot's own threads inherit it.
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        if (constructor != null) thread.setContextClassLoader(constructor.getDeclaringClass().getClassLoader());
        try {
            return Watchdog.call(number, Math.max(allowedMs, 0) + patienceMs, code);
        } finally {
            thread.setContextClassLoader(before);
        }
    }
}
