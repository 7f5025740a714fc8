package {{ support }};

import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.lang.ref.Cleaner;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Queue;

/** A connection that never blocks past a deadline. It counts answers, so a late one shifts none. */
final class Connection {
    /** The session answers even if the agent hangs, so a longer silence means that it is stuck. */
    private static final int TIMEOUT_MS = 5000;

    /** For hosts that drop a bot without telling it that the game is over. */
    private static final Cleaner CLEANER = Cleaner.create();

    private final SelectionKey key;
    private final SocketChannel channel;
    private final Cleaner.Cleanable closing;
    private final Queue<ByteBuffer> unsent = new ArrayDeque<>();
    private final ByteBuffer received = ByteBuffer.allocate(1 << 14);
    private final ByteArrayOutputStream partial = new ByteArrayOutputStream();
    private String lastAnswer;

    /** The greeting is the first. */
    private int unanswered = 1;
    private long timeoutAt = Budget.now() + TIMEOUT_MS;

    Connection(int port) throws IOException {
        SocketChannel opened = SocketChannel.open(new InetSocketAddress("127.0.0.1", port));
        Selector selector = Selector.open();
        closing = CLEANER.register(this, () -> close(selector, opened));
        channel = opened.setOption(StandardSocketOptions.TCP_NODELAY, true);
        key = channel.configureBlocking(false).register(selector, SelectionKey.OP_READ);
    }

    /** Sends lines that get one answer, which is expected by the moment `due`. */
    void request(String lines, long due) throws IOException {
        timeoutAt = Math.max(unanswered > 0 ? timeoutAt : Long.MIN_VALUE, due + TIMEOUT_MS);
        unanswered++;
        write(lines);
    }

    void write(String lines) throws IOException {
        unsent.add(ByteBuffer.wrap((lines + "\n").getBytes(StandardCharsets.UTF_8)));
        send();
    }

    /** Whether every request is answered by the deadline. */
    boolean awaitAnswers(long deadline) throws IOException {
        for (receive(); unanswered > 0; receive()) {
            long now = Budget.now();
            if (now >= timeoutAt) {
                throw new SocketTimeoutException("it has stopped answering");
            }
            if (now >= deadline) {
                return false;
            }
            key.interestOps(SelectionKey.OP_READ | (unsent.isEmpty() ? 0 : SelectionKey.OP_WRITE));
            key.selector().select(Math.min(deadline, timeoutAt) - now);
            key.selector().selectedKeys().clear();
            send();
        }
        return true;
    }

    String lastAnswer() {
        return lastAnswer;
    }

    void close() {
        closing.clean();
    }

    private void send() throws IOException {
        while (!unsent.isEmpty() && channel.write(unsent.peek()) > 0) {
            if (!unsent.peek().hasRemaining()) {
                unsent.remove();
            }
        }
    }

    private void receive() throws IOException {
        int count;
        while ((count = channel.read(received.clear())) > 0) {
            for (int i = 0; i < count; i++) {
                take(received.get(i));
            }
        }
        if (count < 0) {
            throw new EOFException("it closed the connection");
        }
    }

    private void take(byte next) {
        if (next != '\n') {
            partial.write(next);
            return;
        }
        lastAnswer = partial.toString(StandardCharsets.UTF_8);
        partial.reset();
        unanswered--;
    }

    private static void close(Selector selector, SocketChannel channel) {
        try (selector) {
            channel.close();
        } catch (IOException error) {
            Service.warn("cannot close a connection: " + error.getMessage());
        }
    }
}
