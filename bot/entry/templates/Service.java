package {{ support }};

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Base64;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;

/**
 * The microrts-bot process, which all copies of the bot share.
 *
 * <p>It ends when its standard input does, and so with the JVM, even if that is killed.
 */
final class Service {
    private static final String PROPERTY = "{{ property }}";
    private static final String VARIABLE = "{{ variable }}";
    private static final String LISTENING = "{{ listening }} ";
    private static final String REMEDY = "Install the wheel that came with this jar, as its {{ page }} says. "
            + "Then put microrts-bot on the PATH, or give the program's path with -D" + PROPERTY
            + "=PATH or in the environment variable " + VARIABLE + ".";
    private static final int START_MINUTES = 15;
    private static final int EXIT_SECONDS = 2;
    private static final int RECEIPT_MS = 200;
    private static final int POLL_NANOS = 200_000;

    private static Service current;

    private final CompletableFuture<Integer> port = new CompletableFuture<>();
    private volatile Process process;
    private volatile BufferedReader output;
    private volatile boolean isMarkedFailed;

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(Service::stopCurrent));
    }

    /** Starts a process if there is no working one. That is done on a thread: a clock may be running. */
    static synchronized Service current() {
        if (current == null || current.hasFailed()) {
            Service previous = current;
            Service next = new Service();
            Thread starter = new Thread(() -> next.replace(previous), "microrts-bot starter");
            starter.setDaemon(true);
            starter.start();
            current = next;
        }
        return current;
    }

    static void require() {
        try {
            current().isListeningBy(Budget.NEVER);
        } catch (IOException error) {
            // Also printed, because a host that builds bots by reflection may hide the cause.
            warn(error.getMessage());
            throw new IllegalStateException(error.getMessage());
        }
    }

    static void warn(String message) {
        System.err.println("{{ name }}: " + message);
    }

    boolean isListeningBy(long deadline) throws IOException {
        try {
            port.get(deadline - Budget.now(), TimeUnit.MILLISECONDS);
            return true;
        } catch (TimeoutException error) {
            return false;
        } catch (InterruptedException error) {
            Thread.currentThread().interrupt();
            return false;
        } catch (ExecutionException error) {
            boolean isSlow = error.getCause() instanceof TimeoutException;
            String slow = "microrts-bot was not ready after " + START_MINUTES + " minutes.";
            throw new IOException(isSlow ? slow : error.getCause().getMessage());
        }
    }

    int port() {
        return port.join();
    }

    /** By its input and not by the socket, which other programs can reach too. */
    synchronized void nameFolder(String folder) throws IOException {
        byte[] path = new File(folder).getAbsolutePath().getBytes(StandardCharsets.UTF_8);
        process.getOutputStream().write(Base64.getEncoder().encode(path));
        process.getOutputStream().write('\n');
        process.getOutputStream().flush();
        long due = Budget.now() + RECEIPT_MS;
        while (!output.ready() && Budget.now() < due) {
            LockSupport.parkNanos(POLL_NANOS);
        }
        while (output.ready()) {
            output.read();
        }
    }

    void markFailed() {
        isMarkedFailed = true;
    }

    private boolean hasFailed() {
        return isMarkedFailed || port.isCompletedExceptionally() || port.isDone() && !process.isAlive();
    }

    private void replace(Service previous) {
        if (previous != null) {
            previous.kill();
        }
        port.orTimeout(START_MINUTES, TimeUnit.MINUTES);
        try {
            process = launch();
            port.complete(announcedPort());
        } catch (IOException | URISyntaxException | RuntimeException error) {
            port.completeExceptionally(error);
        }
    }

    private static Process launch() throws IOException, URISyntaxException {
        String setting = System.getProperty(PROPERTY, System.getenv(VARIABLE));
        String program = setting == null || setting.isBlank() ? "microrts-bot" : setting;
        Path jar = Path.of(Service.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        try {
            return new ProcessBuilder(program, "serve-entry", jar.toString())
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
        } catch (IOException error) {
            throw new IOException(error.getMessage() + ". " + REMEDY);
        }
    }

    private int announcedPort() throws IOException {
        output = new BufferedReader(new InputStreamReader(process.getInputStream(), StandardCharsets.UTF_8));
        for (String line = output.readLine(); line != null; line = output.readLine()) {
            if (line.startsWith(LISTENING)) {
                return Integer.parseInt(line.substring(LISTENING.length()));
            }
        }
        throw new IOException("microrts-bot ended before it was ready; see its standard error. " + REMEDY);
    }

    private static synchronized void stopCurrent() {
        if (current == null || current.process == null) {
            return;
        }
        try {
            current.process.getOutputStream().close();
            current.process.waitFor(EXIT_SECONDS, TimeUnit.SECONDS);
        } catch (IOException | InterruptedException error) {
            warn("microrts-bot could not be asked to end, and is killed: " + error);
        }
        current.kill();
    }

    /** With its children, since the program may be a script that starts the real one. */
    private void kill() {
        if (process != null && process.isAlive()) {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }
    }
}
