package host;

import com.eclipsesource.json.JsonArray;
import com.eclipsesource.json.JsonObject;
import com.eclipsesource.json.JsonValue;
import java.io.IOException;
import java.io.StringReader;
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.Map;
import org.jdom.JDOMException;
import org.jdom.input.SAXBuilder;
import rts.GameState;
import rts.PhysicalGameState;
import rts.Player;
import rts.UnitAction;
import rts.UnitActionAssignment;
import rts.units.Unit;
import rts.units.UnitType;
import rts.units.UnitTypeTable;

/**
 * Reads Python's states of one game. A unit stays the same object from state to state, as in the
 * Java game, because scripts remember their units by identity.
 */
final class StateReader {
    final UnitTypeTable table;

    private final Map<Long, Unit> units = new HashMap<>();
    private PhysicalGameState emptyBoard;

    StateReader(JsonObject command) throws IOException, JDOMException {
        var xml = new StringReader(command.get("table").asString());
        table = UnitTypeTable.fromXML(new SAXBuilder().build(xml).getRootElement());
        // Some bots compare type names with ==.
        for (UnitType type : table.getUnitTypes()) type.name = type.name.intern();
    }

    GameState read(JsonObject state) throws ReflectiveOperationException {
        if (emptyBoard == null) {
            emptyBoard = new PhysicalGameState(state.get("width").asInt(), state.get("height").asInt());
            emptyBoard.setTerrain(state.get("terrain").asString().chars().map(cell -> cell - '0').toArray());
        }
        // In the PyPI jar, only a clone has the index of cells that the rules need.
        PhysicalGameState board = emptyBoard.clone();
        for (int player = 0; player < 2; player++) {
            board.addPlayer(new Player(player, state.get("stocks").asArray().get(player).asInt()));
        }
        for (JsonValue row : state.get("units").asArray()) board.addUnit(unit(row.asArray()));
        GameState game = new GameState(board, table);
        // There is no setter, and a subclass would change the root element of the state in XML.
        Field time = GameState.class.getDeclaredField("time");
        time.setAccessible(true);
        time.setInt(game, state.get("time").asInt());
        for (JsonValue each : state.get("underway").asArray()) {
            JsonArray order = each.asArray().get(0).asArray();
            Unit unit = units.get(order.get(0).asLong());
            game.getUnitActions().put(unit, new UnitActionAssignment(unit, action(order), each.asArray().get(1).asInt()));
        }
        return game;
    }

    private Unit unit(JsonArray row) {
        var type = table.getUnitType(row.get(1).asString());
        Unit unit = units.computeIfAbsent(row.get(0).asLong(), id -> new Unit(id, row.get(2).asInt(), type, 0, 0, 0));
        unit.setX(row.get(3).asInt());
        unit.setY(row.get(4).asInt());
        unit.setResources(row.get(5).asInt());
        unit.setHitPoints(row.get(6).asInt());
        return unit;
    }

    private UnitAction action(JsonArray row) {
        int type = row.get(1).asInt();
        switch (type) {
            case UnitAction.TYPE_ATTACK_LOCATION:
                return new UnitAction(type, row.get(4).asInt(), row.get(5).asInt());
            case UnitAction.TYPE_PRODUCE:
                return new UnitAction(type, row.get(2).asInt(), table.getUnitType(row.get(3).asString()));
            default:
                return new UnitAction(type, row.get(2).asInt());
        }
    }
}
