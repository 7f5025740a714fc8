package host;

import com.eclipsesource.json.JsonObject;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;

/** Keeps standard input and output for talking to Python. What bots print goes to the log. */
final class Events {
    static final InputStream COMMANDS = System.in;
    private static final PrintStream OUT = System.out;
    private static final PrintStream LOG = System.err;

    /** Some bots print a stack trace for each playout. */
    private static final int CHATTER_BYTES_A_GAME = 64 * 1024;

    private static volatile int allowance = CHATTER_BYTES_A_GAME;

    static void takeOverStandardStreams() {
        PrintStream chatter = new PrintStream(new Chatter(), true);
        System.setIn(new ByteArrayInputStream(new byte[0]));
        System.setOut(chatter);
        System.setErr(chatter);
    }

    static void renewChatterAllowance() {
        allowance = CHATTER_BYTES_A_GAME;
    }

    static void log(Throwable error) {
        error.printStackTrace(LOG);
    }

    static synchronized void send(String event, JsonObject fields) {
        byte[] line = (fields.add("event", event) + "\n").getBytes(StandardCharsets.UTF_8);
        OUT.write(line, 0, line.length);
        OUT.flush();
    }

    private static final class Chatter extends OutputStream {
        @Override
        public void write(int value) {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int start, int length) {
            if (allowance <= 0) return;
            LOG.write(bytes, start, Math.min(length, allowance));
            allowance -= length;
            if (allowance <= 0) LOG.println("\n[the rest of this game's output is dropped]");
        }
    }
}
