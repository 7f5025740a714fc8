package host;

import com.eclipsesource.json.JsonArray;
import com.eclipsesource.json.JsonObject;
import java.io.File;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;

/** Tells a class, method or field that our set-up lacks from a bot's own failure. */
final class Linkage {
    /** Entries of the class paths of this game's bots. */
    private static final Set<String> MISSING_FILES = new ConcurrentSkipListSet<>();

    static void noteIfMissing(File entry) {
        if (!entry.exists()) MISSING_FILES.add(entry.getPath());
    }

    static void forgetMissingFiles() {
        MISSING_FILES.clear();
    }

    /**
     * Python stops the game on hearing of it and ends this process, so no later event counts.
     * The bot is a class name, or null if it is not known.
     */
    static void reportAnyIn(Throwable error, String bot) {
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Throwable cause = error; cause != null && seen.add(cause); cause = cause.getCause()) {
            if (isSetUpFault(cause)) {
                report(cause, bot);
                return;
            }
        }
    }

    private static boolean isSetUpFault(Throwable error) {
        // A static initialiser that throws is the bot's own failure, then and at each later use.
        if (error instanceof ExceptionInInitializerError) return false;
        if (String.valueOf(error.getMessage()).startsWith("Could not initialize class")) return false;
        return error instanceof LinkageError
                || error instanceof ClassNotFoundException
                || error instanceof NoSuchMethodException
                || error instanceof NoSuchFieldException;
    }

    private static void report(Throwable error, String bot) {
        JsonArray missing = new JsonArray();
        MISSING_FILES.forEach(missing::add);
        Events.send("unlinked", new JsonObject().add("bot", bot).add("error", error.getClass().getSimpleName())
                .add("message", String.valueOf(error.getMessage())).add("missing_files", missing));
    }
}
