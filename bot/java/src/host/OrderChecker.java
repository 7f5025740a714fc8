package host;

import com.eclipsesource.json.JsonArray;
import java.util.HashSet;
import java.util.Set;
import rts.GameState;
import rts.PlayerAction;
import rts.UnitAction;
import rts.UnitActionAssignment;
import rts.units.Unit;
import util.Pair;

/**
 * Finds the illegal orders in one reply. They still go to the game, which deals with them as it
 * would in a competition, except for those that would stop it or move the opponent's units.
 */
final class OrderChecker {
    final PlayerAction accepted = new PlayerAction();
    /** Pairs of an order and a reason. */
    final JsonArray illegal = new JsonArray();

    private final GameState state;
    private final int player;
    private final Set<Unit> ordered = new HashSet<>();
    private final Set<Integer> reserved = new HashSet<>();
    private final Set<Integer> claimed = new HashSet<>();
    private int stock;

    OrderChecker(GameState state, int player, PlayerAction reply) {
        this.state = state;
        this.player = player;
        if (reply.isEmpty()) return;
        stock = state.getPlayer(player).getResources();
        for (UnitActionAssignment underway : state.getUnitActions().values()) {
            if (takesCell(underway.action)) reserved.add(cell(underway.unit, underway.action));
            if (underway.unit.getPlayer() == player) stock -= cost(underway.action);
        }
        for (Pair<Unit, UnitAction> order : reply.getActions()) check(order.m_a, order.m_b);
    }

    private void check(Unit named, UnitAction action) {
        // A search names the units of its own copy of the state.
        Unit unit = named == null ? null : state.getUnit(named.getID());
        String reason = whyWithheld(unit, action);
        if (reason == null) {
            accepted.addUnitAction(unit, action);
            reason = whyIllegal(unit, action);
        }
        if (reason != null) {
            UnitAction shown = isWellFormed(action) ? action : new UnitAction(UnitAction.TYPE_NONE);
            illegal.add(new JsonArray().add(StateWriter.order(named == null ? -1 : named.getID(), shown)).add(reason));
        }
    }

    private String whyWithheld(Unit unit, UnitAction action) {
        if (unit == null) return "no such unit";
        if (unit.getPlayer() != player) return "not the player's unit";
        return isWellFormed(action) ? null : "unknown action or product";
    }

    private String whyIllegal(Unit unit, UnitAction action) {
        if (state.getActionAssignment(unit) != null) return "the unit is busy";
        if (!ordered.add(unit)) return "a second order for the unit";
        if (action.getType() == UnitAction.TYPE_NONE) return null;
        if (!unit.canExecuteAction(action, state)) return "not a legal order for the unit";
        if (!takesCell(action)) return null;
        if (reserved.contains(cell(unit, action))) return "clashes with an order under way";
        if (cost(action) > Math.max(stock, 0)) return "overspends";
        if (!claimed.add(cell(unit, action))) return "clashes with an earlier order of the reply";
        stock -= cost(action);
        return null;
    }

    private static boolean isWellFormed(UnitAction action) {
        if (action == null || action.getType() < 0 || action.getType() > UnitAction.TYPE_ATTACK_LOCATION) return false;
        return action.getType() != UnitAction.TYPE_PRODUCE || action.getUnitType() != null;
    }

    private static boolean takesCell(UnitAction action) {
        return action.getType() == UnitAction.TYPE_MOVE || action.getType() == UnitAction.TYPE_PRODUCE;
    }

    private static int cost(UnitAction action) {
        return action.getType() == UnitAction.TYPE_PRODUCE ? action.getUnitType().cost : 0;
    }

    private int cell(Unit unit, UnitAction action) {
        int x = unit.getX() + UnitAction.DIRECTION_OFFSET_X[action.getDirection()];
        int y = unit.getY() + UnitAction.DIRECTION_OFFSET_Y[action.getDirection()];
        return x + y * state.getPhysicalGameState().getWidth();
    }
}
