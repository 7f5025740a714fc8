import ai.PassiveAI;
import java.util.concurrent.CompletableFuture;
import rts.GameState;
import rts.PlayerAction;
import rts.units.UnitTypeTable;

/** Bots that need more than their own classes. The test takes it away after compiling. */
public class Needy {
    abstract static class Bot extends PassiveAI {
        abstract void need() throws Exception;

        @Override
        public PlayerAction getAction(int player, GameState state) {
            try {
                if (state.getTime() == 3) need();
            } catch (Exception error) {
                throw new IllegalStateException(error);
            }
            return new PlayerAction();
        }
    }

    public static class UsesLibrary extends Bot {
        public UsesLibrary(UnitTypeTable table) {}
        void need() { ai.helpers.Helper.touch(); }
    }

    public static class ExtendsLibrary extends ai.helpers.Helper {
        public ExtendsLibrary(UnitTypeTable table) {}
    }

    public static class ReadsResources extends Bot {
        public ReadsResources(UnitTypeTable table) {}
        void need() throws Exception {
            Needy.class.getResourceAsStream("/own.txt").close();
            Thread.currentThread().getContextClassLoader().getResourceAsStream("library.txt").close();
        }
    }

    public static class Method extends Bot {
        public Method(UnitTypeTable table) {}
        void need() { util.Sampler.newMethod(); }
    }

    public static class Field extends Bot {
        public Field(UnitTypeTable table) {}
        void need() { util.Sampler.newField++; }
    }

    public static class InConstructor extends PassiveAI {
        public InConstructor(UnitTypeTable table) { util.Sampler.newMethod(); }
    }

    public static class InInitialiser extends PassiveAI {
        static { util.Sampler.newMethod(); }
        public InInitialiser(UnitTypeTable table) {}
    }

    public static class Wrapped extends Bot {
        public Wrapped(UnitTypeTable table) {}
        void need() throws Exception { CompletableFuture.runAsync(() -> util.Sampler.newMethod()).get(); }
    }

    public static class OnThread extends Bot {
        public OnThread(UnitTypeTable table) {}
        void need() throws Exception {
            new Thread(() -> util.Sampler.newMethod()).start();
            Thread.sleep(300_000);
        }
    }

    public static class ByName extends Bot {
        public ByName(UnitTypeTable table) {}
        void need() throws Exception { Class.forName("ai.NewSearch"); }
    }
}
