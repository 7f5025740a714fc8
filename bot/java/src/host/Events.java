package host;

import com.eclipsesource.json.JsonObject;
import java.io.ByteArrayInputStream;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;

/** Keeps standard input and output for talking to Python. What bots print goes to the log. */
final class Events {
    static final InputStream COMMANDS = System.in;
    private static final PrintStream OUT = System.out;
    private static final PrintStream ERRORS = System.err;

    /** Some bots print a stack trace for each playout. */
    private static final int OUTPUT_BYTES_PER_GAME = 64 * 1024;

    private static String logPath;
    private static volatile PrintStream log = ERRORS;
    private static volatile int bytesLeft;

    static void takeOverStandardStreams(String path) {
        logPath = path;
        renewLog();
        PrintStream output = new PrintStream(new BotOutput(), true);
        System.setIn(new ByteArrayInputStream(new byte[0]));
        System.setOut(output);
        System.setErr(output);
    }

    /** For each game. The file is opened anew, since it may have been deleted to make room. */
    static void renewLog() {
        if (log != ERRORS) log.close();
        try {
            log = new PrintStream(new FileOutputStream(logPath, true));
        } catch (FileNotFoundException error) {
            log = ERRORS;
        }
        bytesLeft = OUTPUT_BYTES_PER_GAME;
    }

    static void log(Throwable error) {
        error.printStackTrace(log);
    }

    static synchronized void send(String event, JsonObject fields) {
        byte[] line = (fields.add("event", event) + "\n").getBytes(StandardCharsets.UTF_8);
        OUT.write(line, 0, line.length);
        OUT.flush();
    }

    private static final class BotOutput extends OutputStream {
        @Override
        public void write(int value) {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int start, int length) {
            if (bytesLeft <= 0) return;
            log.write(bytes, start, Math.min(length, bytesLeft));
            bytesLeft -= length;
            if (bytesLeft <= 0) log.println("\n[the rest of this game's output is dropped]");
        }
    }
}
