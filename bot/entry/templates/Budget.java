package {{ support }};

/** The limits of one call, from when it began. Moments are milliseconds on {@link #now}. */
final class Budget {
    static final int DEFAULT_MS = 100;
    static final long NEVER = Long.MAX_VALUE / 2;

    /** Past the session's own cutoff, and short of the 20 ms at which microRTS forfeits a game. */
    private static final int OVERTIME_MS = 12;

    /** A smaller delay is within the session's own margin. */
    private static final int NEGLIGIBLE_MS = 1;

    private final long began = now();
    private final int milliseconds;
    private final int iterations;

    /** Zero or less sets no limit. With no limit at all, a frame must still end. */
    Budget(int milliseconds, int iterations) {
        this.milliseconds = milliseconds <= 0 && iterations <= 0 ? DEFAULT_MS : milliseconds;
        this.iterations = iterations;
    }

    static long now() {
        return System.nanoTime() / 1_000_000;
    }

    /** Never, if only iterations are counted. */
    long due() {
        return milliseconds > 0 ? began + milliseconds : NEVER;
    }

    long cutoff() {
        return due() + OVERTIME_MS;
    }

    /** The request that passes on what is left. */
    String request() {
        long spent = now() - began;
        boolean isWhole = milliseconds <= 0 || spent <= NEGLIGIBLE_MS;
        return "budget " + (isWhole ? milliseconds : Math.max(milliseconds - spent, 1)) + " " + iterations;
    }
}
