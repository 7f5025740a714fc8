package host;

import com.eclipsesource.json.Json;
import com.eclipsesource.json.JsonObject;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Carries out commands from standard input, one JSON object a line, and ends when it closes.
 * Its argument is the file for what bots print.
 */
public final class Host {
    private static volatile Referee referee;
    private static RemoteBot remoteBot;
    private static Set<Thread> ownThreads;

    public static void main(String[] arguments) throws IOException {
        Events.takeOverStandardStreams(arguments[0]);
        Watchdog.start();
        ExecutorService worker = Executors.newSingleThreadExecutor();
        worker.execute(() -> ownThreads = Thread.getAllStackTraces().keySet());
        try (var input = new BufferedReader(new InputStreamReader(Events.COMMANDS, StandardCharsets.UTF_8))) {
            for (String line; (line = input.readLine()) != null; ) {
                JsonObject command = Json.parse(line).asObject();
                if (!command.get("do").asString().equals("stop waiting")) {
                    worker.execute(() -> answer(command));
                } else if (referee != null) {
                    referee.stopWaitingAt(command.get("port").asInt());
                }
            }
        } finally {
            // No command can follow. A bot's shutdown hook could block exit().
            Runtime.getRuntime().halt(0);
        }
    }

    private static void answer(JsonObject command) {
        try {
            Events.send("done", carryOut(command));
        } catch (Fault fault) {
            fault.report();
        } catch (Throwable error) {
            error.printStackTrace();
            Linkage.reportAnyIn(error, null);
            String message = error instanceof Bots.LoadFailure ? error.getMessage() : error.toString();
            Events.send("error", new JsonObject().add("message", message));
        }
    }

    private static JsonObject carryOut(JsonObject command) throws Exception {
        switch (command.get("do").asString()) {
            case "check":
                Bots.constructor(command.get("bot").asObject(), 0);
                return new JsonObject();
            case "listen":
                referee = new Referee(command);
                return referee.ports();
            case "play":
                return referee.play();
            case "load":
                remoteBot = new RemoteBot(command);
                return new JsonObject();
            case "prepare":
                return remoteBot.prepare(command);
            case "act":
                return remoteBot.act(command);
            case "close":
                return close(command.get("winner").isNull() ? null : command.get("winner").asInt());
            case "measure":
                return Rates.measure(command);
            default:
                throw new IllegalArgumentException("unknown command " + command.get("do"));
        }
    }

    /** Ends the game, and tells whether its bots have left anything running. */
    private static JsonObject close(Integer winner) throws IOException {
        if (referee != null) referee.close(winner);
        if (remoteBot != null) remoteBot.close(winner);
        referee = null;
        remoteBot = null;
        Events.renewLog();
        Linkage.forgetMissingFiles();
        Set<Thread> leftOver = new HashSet<>(Thread.getAllStackTraces().keySet());
        leftOver.removeAll(ownThreads);
        leftOver.removeIf(thread -> thread.getThreadGroup() == null || thread.getThreadGroup().getParent() == null);
        return new JsonObject().add("clean", leftOver.isEmpty());
    }
}
