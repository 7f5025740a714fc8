package host;

import ai.core.AI;
import com.eclipsesource.json.JsonObject;
import com.eclipsesource.json.JsonValue;
import java.io.File;
import java.lang.reflect.Constructor;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import rts.units.UnitTypeTable;

/** Loads bots. Each has a class loader for each seat, kept so that its code stays compiled. */
final class Bots {
    private static final Map<String, ClassLoader> LOADERS = new HashMap<>();

    /** A mistake in naming the bot, not a game that it has lost. */
    static final class LoadFailure extends Exception {
        private static final long serialVersionUID = 1;

        LoadFailure(String message) {
            super(message);
        }
    }

    /**
     * Shares the rules and ai.core with the host, and defines the engine's other AI classes anew:
     * bots such as Coac put classes into those packages and use their package-private members.
     */
    private static final class Loader extends URLClassLoader {
        private final String bot;

        Loader(String bot, List<URL> path) {
            super(path.toArray(new URL[0]));
            this.bot = bot;
        }

        @Override
        protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.startsWith("ai.") || name.startsWith("ai.core.")) return super.loadClass(name, resolve);
            Class<?> known = findLoadedClass(name);
            return known == null ? findClass(name) : known;
        }
    }

    static Constructor<? extends AI> constructor(JsonObject bot, int seat) throws LoadFailure, MalformedURLException {
        String name = bot.get("class").asString();
        List<URL> path = new ArrayList<>();
        for (JsonValue entry : bot.get("path").asArray()) {
            File file = new File(entry.asString());
            Linkage.noteIfMissing(file);
            path.add(file.toURI().toURL());
        }
        ClassLoader loader = LOADERS.computeIfAbsent(seat + name + path, key -> new Loader(name, path));
        try {
            return loader.loadClass(name).asSubclass(AI.class).getConstructor(UnitTypeTable.class);
        } catch (ClassCastException error) {
            throw new LoadFailure(name + " is not a subclass of ai.core.AI");
        } catch (NoSuchMethodException error) {
            throw new LoadFailure(name + " has no public constructor that takes a UnitTypeTable");
        } catch (ClassNotFoundException | LinkageError error) {
            Linkage.reportAnyIn(error, name);
            throw new LoadFailure(name + " cannot be loaded: " + error);
        }
    }

    /** The bot that is running on this thread or has started it, or null. */
    static String ofThisThread() {
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        return loader instanceof Loader ? ((Loader) loader).bot : null;
    }
}
