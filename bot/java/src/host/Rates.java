package host;

import ai.RandomBiasedAI;
import ai.core.AI;
import com.eclipsesource.json.JsonObject;
import java.util.concurrent.Callable;
import rts.GameState;

/** How fast Java searches on one state, on one thread, once the JIT compiler has warmed up. */
final class Rates {
    private static final int PLAYOUT_FRAMES = 100;

    /** The iterations a second of the command's bot or, without one, playouts a second. */
    static JsonObject measure(JsonObject command) throws Exception {
        StateReader reader = new StateReader(command);
        GameState state = reader.read(command.get("state").asObject());
        Callable<Long> work;
        if (command.get("seat") == null) {
            AI policy = new RandomBiasedAI();
            work = () -> playOut(state.clone(), policy);
        } else {
            PlayerProxy seat = new PlayerProxy(0, command.get("seat").asObject());
            int player = command.get("player").asInt();
            seat.start(reader.table);
            work = () -> {
                seat.act(player, state);
                return seat.newPlayouts();
            };
        }
        rate(work, command.get("warm_up_s").asDouble());
        return new JsonObject().add("rate", rate(work, command.get("seconds").asDouble()));
    }

    private static double rate(Callable<Long> work, double seconds) throws Exception {
        long start = System.nanoTime();
        long count = 0;
        double elapsed;
        do {
            count += work.call();
            elapsed = (System.nanoTime() - start) / 1e9;
        } while (elapsed < seconds);
        return count / elapsed;
    }

    /** The same work as in a playout of NaiveMCTS. */
    private static long playOut(GameState state, AI policy) throws Exception {
        int end = state.getTime() + PLAYOUT_FRAMES;
        for (boolean over = false; !over && state.getTime() < end; over = state.cycle()) {
            if (state.isComplete()) continue;
            for (int player = 0; player < 2; player++) state.issue(policy.getAction(player, state));
        }
        return 1;
    }
}
