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
public abstract class ProxyAI extends AIWithComputationBudget {
    private UnitTypeTable table;
    private GameClient client = new GameClient();
    private int frames;
    private int missed;

    /** Returns once the agent is compiled. No clock runs here. */
    protected ProxyAI(UnitTypeTable table) {
        super(Budget.DEFAULT_MS, -1);
        this.table = table;
        Service.require();
        WarmUp.run(table);
    }

    protected ProxyAI(ProxyAI original) {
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
        client.disconnect();
        client = new GameClient();
        frames = missed = 0;
        client.connect(table);
    }

    @Override
    public void preGameAnalysis(GameState state, long milliseconds) {
        preGameAnalysis(state, milliseconds, null);
    }

    @Override
    public void preGameAnalysis(GameState state, long milliseconds, String folder) {
        client.preGameAnalysis(state, milliseconds, folder, budget());
    }

    @Override
    public PlayerAction getAction(int player, GameState state) {
        PlayerAction orders = client.ask(player, state, budget());
        frames++;
        if (orders != null) {
            return orders;
        }
        missed++;
        return fallbackOrders(player, state);
    }

    @Override
    public void gameOver(int winner) {
        client.finish(winner);
        client = new GameClient();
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

    /** Idle units attack what is in reach, or look again on the next frame. It takes no search. */
    static PlayerAction fallbackOrders(int player, GameState state) {
        PlayerAction orders = new PlayerAction();
        for (Unit unit : state.getUnits()) {
            if (unit.getPlayer() == player && state.getActionAssignment(unit) == null) {
                orders.addUnitAction(unit, attackOrWait(unit, state));
            }
        }
        return orders;
    }

    private static UnitAction attackOrWait(Unit unit, GameState state) {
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
