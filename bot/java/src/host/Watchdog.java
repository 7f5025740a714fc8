package host;

import java.util.Arrays;
import java.util.concurrent.Callable;

/** Knows whose code is running, so that an exception, a hang or an exit is charged to its player. */
final class Watchdog {
    private static final long POLL_MS = 100;

    private static volatile Call running;

    private static final class Call {
        final int seat;
        final long limitMs;
        final long start = System.nanoTime();

        Call(int seat, long limitMs) {
            this.seat = seat;
            this.limitMs = limitMs;
        }
    }

    static void start() {
        new Thread(Watchdog::lookForHangs, "watch").start();
        Runtime.getRuntime().addShutdownHook(new Thread(Watchdog::reportExit));
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            Linkage.reportAnyIn(error, Bots.ofThisThread());
            error.printStackTrace();
        });
    }

    static <T> T call(int seat, long limitMs, Callable<T> code) throws Fault {
        running = new Call(seat, limitMs);
        try {
            return code.call();
        } catch (Throwable error) {
            Events.log(error);
            Linkage.reportAnyIn(error, Bots.ofThisThread());
            throw new Fault(seat, "crash", describe(error));
        } finally {
            running = null;
        }
    }

    private static String describe(Throwable error) {
        if (error instanceof BotListener.ConnectionFailure) return error.getMessage();
        return "threw " + (error.getCause() == null ? error : error.getCause());
    }

    private static void lookForHangs() {
        while (true) {
            Call call = running;
            if (call != null && (System.nanoTime() - call.start) / 1_000_000 > call.limitMs) {
                // A thread cannot be stopped, so Python ends this process on hearing of it.
                new Fault(call.seat, "hang", "gave no answer in " + call.limitMs + " ms").report();
                return;
            }
            try {
                Thread.sleep(POLL_MS);
            } catch (InterruptedException ignored) {
                // Only a bot would interrupt this thread.
            }
        }
    }

    /** The hook also runs on a signal, which is nobody's fault. */
    private static void reportExit() {
        Call call = running;
        boolean exitWasCalled = Thread.getAllStackTraces().values().stream()
                .flatMap(Arrays::stream)
                .anyMatch(frame -> frame.getClassName().equals("java.lang.Runtime") && frame.getMethodName().equals("exit"));
        if (call != null && exitWasCalled) new Fault(call.seat, "crash", "called System.exit").report();
    }
}
