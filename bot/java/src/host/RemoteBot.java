package host;

import com.eclipsesource.json.JsonArray;
import com.eclipsesource.json.JsonObject;
import java.io.IOException;
import org.jdom.JDOMException;
import rts.GameState;
import rts.PartiallyObservableGameState;
import rts.PlayerAction;

/** A Java bot in a game that runs on the Python engine, which also judges its orders. */
final class RemoteBot {
    private final StateReader reader;
    private final PlayerProxy seat;
    private final boolean fog;

    RemoteBot(JsonObject command) throws IOException, JDOMException, Bots.LoadFailure, Fault {
        reader = new StateReader(command);
        seat = new PlayerProxy(0, command.get("seat").asObject());
        fog = command.get("fog").asBoolean();
        seat.start(reader.table);
    }

    JsonObject prepare(JsonObject command) throws Fault, ReflectiveOperationException {
        seat.prepare(reader.read(command.get("state").asObject()), command.get("ms").asLong());
        return new JsonObject();
    }

    JsonObject act(JsonObject command) throws Fault, ReflectiveOperationException {
        int player = command.get("player").asInt();
        GameState state = reader.read(command.get("state").asObject());
        PlayerAction reply = seat.act(player, fog ? new PartiallyObservableGameState(state, player) : state);
        JsonArray orders = Watchdog.call(0, Long.MAX_VALUE, () -> StateWriter.orders(reply));
        return new JsonObject().add("orders", orders).add("playouts", seat.newPlayouts());
    }

    void close(Integer winner) throws IOException {
        seat.close(winner);
    }
}
