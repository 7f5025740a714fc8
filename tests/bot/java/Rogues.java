import ai.PassiveAI;
import rts.GameState;
import rts.PlayerAction;
import rts.units.UnitTypeTable;

/** Bots that misbehave, each in one way. */
public class Rogues {
    abstract static class Rogue extends PassiveAI {
        abstract void misbehave() throws InterruptedException;

        @Override
        public PlayerAction getAction(int player, GameState state) {
            try {
                if (state.getTime() == 3) misbehave();
            } catch (InterruptedException error) {
                throw new IllegalStateException(error);
            }
            return new PlayerAction();
        }
    }

    public static class Throws extends Rogue {
        public Throws(UnitTypeTable table) {}
        void misbehave() { throw new StackOverflowError("on purpose"); }
    }

    public static class Hangs extends Rogue {
        public Hangs(UnitTypeTable table) {}
        void misbehave() throws InterruptedException { Thread.sleep(300_000); }
    }

    public static class Exits extends Rogue {
        public Exits(UnitTypeTable table) {}
        void misbehave() { System.exit(3); }
    }

    public static class Stillborn extends PassiveAI {
        public Stillborn(UnitTypeTable table) { throw new IllegalStateException("on purpose"); }
    }

    public static class Dawdles extends Rogue {
        public Dawdles(UnitTypeTable table) {}
        void misbehave() throws InterruptedException { Thread.sleep(150); }
    }

    public static class Litters extends Rogue {
        public Litters(UnitTypeTable table) {}
        void misbehave() { new java.util.Timer(); }
    }

    public static class Floods extends Rogue {
        public Floods(UnitTypeTable table) {}
        void misbehave() { System.out.print("{\"event\":\"done\"}\n".repeat(20_000)); }
    }

    public static class FloodsPastSystemErr extends Rogue {
        public FloodsPastSystemErr(UnitTypeTable table) {}
        void misbehave() {
            new java.io.PrintStream(new java.io.FileOutputStream(java.io.FileDescriptor.err)).print("x".repeat(400_000));
        }
    }

    public static class FailsToInitialise extends Rogue {
        static class Constants { static int size = Integer.parseInt("many"); }
        public FailsToInitialise(UnitTypeTable table) {}
        void misbehave() { Constants.size++; }
    }

    public static class Spawns extends PassiveAI {
        public Spawns(UnitTypeTable table) throws java.io.IOException {
            throw new IllegalStateException("started " + new ProcessBuilder("sleep", "300").start().pid());
        }
    }

    public static class TellsTable extends PassiveAI {
        private final UnitTypeTable table;
        public TellsTable(UnitTypeTable table) { this.table = table; }

        @Override
        public PlayerAction getAction(int player, GameState state) {
            throw new IllegalStateException("clash " + table.getMoveConflictResolutionStrategy()
                    + ", a base takes " + table.getUnitType("Base").produceTime
                    + (table == state.getUnitTypeTable() && table.getUnitType(1).name == "Base" ? ", the same table" : ""));
        }
    }

    public static class NoConstructor extends PassiveAI {}
}
