package {{ support }};

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import rts.GameState;
import rts.PartiallyObservableGameState;
import rts.PhysicalGameState;
import rts.Player;
import rts.PlayerAction;
import rts.units.Unit;
import rts.units.UnitTypeTable;

/** Runs the Java side of a frame beforehand. In a cold JVM it takes longer than the tolerance. */
final class WarmUp {
    private static final int SIZE = 32;
    private static final int ROUNDS = 30;
    private static final int STOCK = 100;

    private static boolean isDone;

    private WarmUp() {}

    static synchronized void run(UnitTypeTable table) {
        if (isDone) {
            return;
        }
        try {
            for (int round = 0; round < ROUNDS; round++) {
                play(everyUnitType(table), round);
            }
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
        GameClient client = new GameClient();
        client.connect(table);
        client.disconnect();
        isDone = true;
    }

    /** Over the rounds, each unit's legal orders are all written and read. */
    private static void play(GameState state, int round) throws IOException {
        PlayerAction orders = new PlayerAction();
        for (Unit unit : state.getUnits()) {
            var legal = unit.getUnitActions(state);
            orders.addUnitAction(unit, legal.get(round % legal.size()));
        }
        GameClient.orders(GameClient.text(orders::toJSON), state);
        state.issue(ProxyAI.fallbackOrders(0, state));
        GameClient.json(new PartiallyObservableGameState(state, 0));
    }

    /** Each type of unit, face to face with an enemy of its kind. */
    private static GameState everyUnitType(UnitTypeTable table) {
        var types = new ArrayList<>(table.getUnitTypes());
        types.removeIf(type -> type.isResource);
        PhysicalGameState map = new PhysicalGameState(Math.max(SIZE, types.size()), SIZE);
        for (int player = 0; player < 2; player++) {
            map.addPlayer(new Player(player, STOCK));
            for (int x = 0; x < types.size(); x++) {
                map.addUnit(new Unit(2 * x + player, player, types.get(x), x, 1 + player, 0));
            }
        }
        return new GameState(map, table);
    }
}
