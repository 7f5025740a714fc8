package host;

import com.eclipsesource.json.JsonArray;
import com.eclipsesource.json.JsonObject;
import rts.GameState;
import rts.PlayerAction;
import rts.UnitAction;
import rts.UnitActionAssignment;
import rts.units.Unit;
import util.Pair;

/** Writes states and orders for Python: rows in the order of the fields of its Unit and Order. */
final class StateWriter {
    private JsonArray lastUnits;
    private JsonArray lastUnderway;

    /** Leaves out a list that is as it was in the previous snapshot. */
    JsonObject next(GameState state) {
        JsonArray units = new JsonArray();
        for (Unit unit : state.getUnits()) {
            units.add(new JsonArray().add(unit.getID()).add(unit.getType().name).add(unit.getPlayer())
                    .add(unit.getX()).add(unit.getY()).add(unit.getResources()).add(unit.getHitPoints()));
        }
        JsonArray underway = new JsonArray();
        for (UnitActionAssignment each : state.getUnitActions().values()) {
            underway.add(new JsonArray().add(order(each.unit.getID(), each.action)).add(each.time));
        }
        JsonArray stocks = new JsonArray().add(state.getPlayer(0).getResources()).add(state.getPlayer(1).getResources());
        JsonObject snapshot = new JsonObject().add("time", state.getTime()).add("stocks", stocks);
        if (!units.equals(lastUnits)) snapshot.add("units", units);
        if (!underway.equals(lastUnderway)) snapshot.add("underway", underway);
        lastUnits = units;
        lastUnderway = underway;
        return snapshot;
    }

    static JsonArray orders(PlayerAction reply) {
        JsonArray orders = new JsonArray();
        for (Pair<Unit, UnitAction> each : reply.getActions()) orders.add(order(each.m_a.getID(), each.m_b));
        return orders;
    }

    static JsonArray order(long unit, UnitAction action) {
        JsonArray row = new JsonArray().add(unit).add(action.getType());
        switch (action.getType()) {
            case UnitAction.TYPE_ATTACK_LOCATION:
                return row.add(-1).add((String) null).add(action.getLocationX()).add(action.getLocationY());
            case UnitAction.TYPE_PRODUCE:
                return row.add(action.getDirection()).add(action.getUnitType().name);
            default:
                return row.add(action.getDirection());
        }
    }
}
