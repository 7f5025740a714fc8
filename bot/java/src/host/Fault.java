package host;

import com.eclipsesource.json.JsonObject;

/** Something by which a player forfeits. The reasons are those of engine.outcome.Reason. */
final class Fault extends Exception {
    private static final long serialVersionUID = 1;

    private final int seat;
    private final String reason;

    Fault(int seat, String reason, String detail) {
        super(detail);
        this.seat = seat;
        this.reason = reason;
    }

    void report() {
        Events.send("fault", new JsonObject().add("seat", seat).add("reason", reason).add("detail", getMessage()));
    }
}
