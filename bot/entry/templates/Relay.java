package {{ support }};

import ai.core.AIWithComputationBudget;
import ai.core.ParameterSpecification;
import java.util.ArrayList;
import java.util.List;
import rts.GameState;
import rts.PlayerAction;
import rts.UnitAction;
import rts.units.Unit;
import rts.units.UnitTypeTable;

/**
 * Passes a tournament's calls on to microrts-bot.
 *
 * <p>Only the first constructor throws: later, an exception would lose a game or end the tournament.
 */
public abstract class Relay extends AIWithComputationBudget {
    private UnitTypeTable table;
    private Seat seat = new Seat();
    private int frames;
    private int missed;

    /** Returns once the agent is compiled. No clock runs here. */
    protected Relay(UnitTypeTable table) {
        super(Budget.DEFAULT_MS, -1);
        this.table = table;
        Service.require();
        Rehearsal.run(table);
    }

    protected Relay(Relay original) {
        super(original.TIME_BUDGET, original.ITERATIONS_BUDGET);
        table = original.table;
    }

    @Override
    public void reset(UnitTypeTable table) {
        this.table = table;
        reset();
    }

    @Override
    public void reset() {
        seat.leave();
        seat = new Seat();
        frames = missed = 0;
        seat.take(table);
    }

    /** The form with a folder comes here too, without it. */
    @Override
    public void preGameAnalysis(GameState state, long milliseconds) {
        seat.study(state, milliseconds, budget());
    }

    @Override
    public PlayerAction getAction(int player, GameState state) {
        PlayerAction orders = seat.ask(player, state, budget());
        frames++;
        if (orders != null) {
            return orders;
        }
        missed++;
        return holdGround(player, state);
    }

    @Override
    public void gameOver(int winner) {
        seat.finish(winner);
        seat = new Seat();
        if (missed > 0) {
            Service.warn(statisticsString());
        }
    }

    @Override
    public String statisticsString() {
        return missed + " of " + frames + " frames had no answer from microrts-bot";
    }

    @Override
    public List<ParameterSpecification> getParameters() {
        return new ArrayList<>();
    }

    /** Idle units strike what is in reach, or look again on the next frame. It takes no search. */
    static PlayerAction holdGround(int player, GameState state) {
        PlayerAction orders = new PlayerAction();
        for (Unit unit : state.getUnits()) {
            if (unit.getPlayer() == player && state.getActionAssignment(unit) == null) {
                orders.addUnitAction(unit, strikeOrWait(unit, state));
            }
        }
        return orders;
    }

    private static UnitAction strikeOrWait(Unit unit, GameState state) {
        int reach = unit.getAttackRange();
        for (Unit other : state.getUnits()) {
            int dx = other.getX() - unit.getX();
            int dy = other.getY() - unit.getY();
            boolean isEnemy = other.getPlayer() == 1 - unit.getPlayer();
            if (isEnemy && unit.getType().canAttack && dx * dx + dy * dy <= reach * reach) {
                return new UnitAction(UnitAction.TYPE_ATTACK_LOCATION, other.getX(), other.getY());
            }
        }
        return new UnitAction(UnitAction.TYPE_NONE, 1);
    }

    private Budget budget() {
        return new Budget(TIME_BUDGET, ITERATIONS_BUDGET);
    }
}
