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
final class GameClient {
    /** After so many, the game itself is what breaks the bot, and it is given up. */
    private static final int MAX_FAILURES = 10;

    private Service service;
    private Connection connection;
    private UnitTypeTable sentTable;
    private String sentBudget;
    private String pregameState;
    private int failures;

    interface Payload {
        void writeTo(Writer text) throws Exception;
    }

    /** Gets ready while no clock runs. */
    void connect(UnitTypeTable table) {
        isReady(table, Budget.NEVER);
    }

    /** Zero or less sets no limit, here and on the wire. The folder may be null. */
    void preGameAnalysis(GameState state, long milliseconds, String folder, Budget budget) {
        long due = milliseconds > 0 ? Budget.now() + Math.min(milliseconds, Integer.MAX_VALUE) : Budget.NEVER;
        pregameState = null;
        boolean isReady = isReady(state.getUnitTypeTable(), Budget.NEVER);
        try {
            pregameState = json(state);
            if (isReady) {
                if (folder != null && !folder.isEmpty()) {
                    service.nameFolder(folder);
                }
                send(budget);
                long left = milliseconds > 0 ? Math.max(due - Budget.now(), 1) : 0;
                connection.request("preGameAnalysis " + left + "\n" + pregameState, due);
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
            send(budget);
            // The header starts the session's clock, which so covers the writing of the state.
            connection.request("getAction " + player, budget.due());
            connection.write(json(state));
            return connection.awaitAnswers(budget.cutoff()) ? orders(connection.lastAnswer(), state) : null;
        } catch (IOException | RuntimeException error) {
            drop(error);
            return null;
        }
    }

    void finish(int winner) {
        try {
            if (connection != null) {
                connection.request("gameOver " + winner, Budget.now());
                connection.awaitAnswers(Budget.NEVER);
            }
        } catch (IOException error) {
            drop(error);
        }
        disconnect();
    }

    void disconnect() {
        if (connection != null) {
            connection.close();
        }
        connection = null;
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
        while (failures < MAX_FAILURES && Budget.now() <= deadline) {
            try {
                if (connection == null && !openConnection(table, deadline)) {
                    return false;
                }
                send(table);
                return connection.awaitAnswers(deadline);
            } catch (IOException error) {
                drop(error);
            }
        }
        return false;
    }

    private boolean openConnection(UnitTypeTable table, long deadline) throws IOException {
        service = Service.current();
        if (!service.isListeningBy(deadline)) {
            return false;
        }
        connection = new Connection(service.port());
        send(table);
        if (pregameState != null) {
            // Under fog, this is the only view of the whole map.
            connection.request("preGameAnalysis 1\n" + pregameState, Budget.now());
        }
        return true;
    }

    private void send(UnitTypeTable table) throws IOException {
        if (table != sentTable) {
            connection.request("utt\n" + text(table::toJSON), Budget.now());
            sentTable = table;
        }
    }

    private void send(Budget budget) throws IOException {
        String request = budget.request();
        if (!request.equals(sentBudget)) {
            connection.request(request, Budget.now());
            sentBudget = request;
        }
    }

    private void drop(Exception cause) {
        if (cause instanceof ConnectException || cause instanceof SocketTimeoutException) {
            service.markFailed();
        }
        disconnect();
        failures++;
        String next = failures < MAX_FAILURES ? "Trying again." : "Giving up until the next game.";
        Service.warn("lost microrts-bot (" + cause.getMessage() + "). " + next);
    }
}
