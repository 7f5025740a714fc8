package {{ support }};

import java.io.IOException;
import java.io.StringWriter;
import java.io.Writer;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import rts.GameState;
import rts.PlayerAction;
import rts.units.UnitTypeTable;

/** One side of one game, on a connection of its own, which is made again if it breaks. */
final class Seat {
    /** After so many, the game itself is what breaks the bot, and it is given up. */
    private static final int MAX_BREAKS = 10;

    private Service service;
    private Line line;
    private UnitTypeTable sentTable;
    private String sentBudget;
    private String pregameState;
    private int breaks;

    interface Payload {
        void writeTo(Writer text) throws Exception;
    }

    /** Gets ready while no clock runs. */
    void take(UnitTypeTable table) {
        isReady(table, Budget.NEVER);
    }

    void study(GameState state, long milliseconds, Budget budget) {
        long allowed = Math.min(Math.max(milliseconds, 0), Integer.MAX_VALUE);
        long began = Budget.now();
        pregameState = null;
        boolean isReady = isReady(state.getUnitTypeTable(), Budget.NEVER);
        try {
            pregameState = json(state);
            if (isReady) {
                passOn(budget);
                long left = Math.max(began + allowed - Budget.now(), 0);
                line.request("preGameAnalysis " + left + "\n" + pregameState, budget.after(allowed));
            }
        } catch (IOException error) {
            drop(error);
        }
        isReady(state.getUnitTypeTable(), Budget.NEVER);
    }

    /**
     * The agent's orders, or null if there are none in time. A frame during a restart is spent in
     * waiting for it, so that few frames go by.
     */
    PlayerAction ask(int player, GameState state, Budget budget) {
        if (!isReady(state.getUnitTypeTable(), budget.due())) {
            return null;
        }
        try {
            passOn(budget);
            // The header starts the session's clock, which so covers the writing of the state.
            line.request("getAction " + player, budget.due());
            line.write(json(state));
            return line.catchUp(budget.cutoff()) ? orders(line.lastAnswer(), state) : null;
        } catch (IOException | RuntimeException error) {
            drop(error);
            return null;
        }
    }

    void finish(int winner) {
        try {
            if (line != null) {
                line.request("gameOver " + winner, Budget.now());
                line.catchUp(Budget.NEVER);
            }
        } catch (IOException error) {
            drop(error);
        }
        leave();
    }

    void leave() {
        if (line != null) {
            line.close();
        }
        line = null;
        sentTable = null;
        sentBudget = null;
    }

    static String json(GameState state) throws IOException {
        return text(state::toJSON);
    }

    /** With the state's own table, because microRTS compares unit types by identity. */
    static PlayerAction orders(String answer, GameState state) {
        return PlayerAction.fromJSON(answer, state, state.getUnitTypeTable());
    }

    static String text(Payload payload) throws IOException {
        StringWriter text = new StringWriter();
        try {
            payload.writeTo(text);
        } catch (Exception error) {
            throw new IOException(error);
        }
        return text.toString();
    }

    /** Whether, by the deadline, there is a connection that has the table and owes no answer. */
    private boolean isReady(UnitTypeTable table, long deadline) {
        while (breaks < MAX_BREAKS && Budget.now() <= deadline) {
            try {
                if (line == null && !dial(table, deadline)) {
                    return false;
                }
                passOn(table);
                return line.catchUp(deadline);
            } catch (IOException error) {
                drop(error);
            }
        }
        return false;
    }

    private boolean dial(UnitTypeTable table, long deadline) throws IOException {
        service = Service.current();
        if (!service.isListeningBy(deadline)) {
            return false;
        }
        line = new Line(service.port());
        passOn(table);
        if (pregameState != null) {
            // Under fog, this is the only view of the whole map.
            line.request("preGameAnalysis 0\n" + pregameState, Budget.now());
        }
        return true;
    }

    private void passOn(UnitTypeTable table) throws IOException {
        if (table != sentTable) {
            line.request("utt\n" + text(table::toJSON), Budget.now());
            sentTable = table;
        }
    }

    private void passOn(Budget budget) throws IOException {
        String request = budget.request();
        if (!request.equals(sentBudget)) {
            line.request(request, Budget.now());
            sentBudget = request;
        }
    }

    private void drop(Exception cause) {
        if (cause instanceof ConnectException || cause instanceof SocketTimeoutException) {
            service.condemn();
        }
        leave();
        breaks++;
        String next = breaks < MAX_BREAKS ? "Trying again." : "Giving up until the next game.";
        Service.warn("lost microrts-bot (" + cause.getMessage() + "). " + next);
    }
}
