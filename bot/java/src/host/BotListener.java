package host;

import ai.core.AI;
import ai.socket.SocketAI;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.io.StringWriter;
import java.lang.reflect.Method;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import org.jdom.input.SAXBuilder;
import rts.GameState;
import rts.PlayerAction;
import rts.units.UnitTypeTable;
import util.XMLWriter;

/** A loopback port that one bot connects to, to be played through the game's own SocketAI. */
final class BotListener extends ServerSocket {
    private final int language;
    private final Connection connection = new Connection();

    static final class ConnectionFailure extends Exception {
        private static final long serialVersionUID = 1;

        ConnectionFailure(String message, Throwable cause) {
            super(message, cause);
        }
    }

    BotListener(String encoding) throws IOException {
        super(0, 1, InetAddress.getByName("127.0.0.1"));
        language = encoding.equals("xml") ? SocketAI.LANGUAGE_XML : SocketAI.LANGUAGE_JSON;
    }

    /** Loads the codecs' classes, which would otherwise happen on the bot's clock. */
    static void warmUp(GameState state) throws Exception {
        state.toJSON(new StringWriter());
        state.toxml(new XMLWriter(new StringWriter(), " "));
        PlayerAction.fromJSON("[]", state, state.getUnitTypeTable());
        var none = new SAXBuilder().build(new StringReader("<PlayerAction/>")).getRootElement();
        PlayerAction.fromXML(none, state, state.getUnitTypeTable());
    }

    AI acceptBot(int budgetMs, int iterations, UnitTypeTable table) throws Exception {
        try {
            implAccept(connection);
        } catch (IOException error) {
            throw new ConnectionFailure("ended without connecting to the game", error);
        }
        connection.setTcpNoDelay(true);
        connection.awaitGreeting();
        // Upstream has two more parameters than the PyPI jar: constants in states, and compression.
        Method create = Arrays.stream(SocketAI.class.getMethods())
                .filter(method -> method.getName().equals("createFromExistingSocket"))
                .findAny()
                .orElseThrow();
        return (AI) (create.getParameterCount() == 5
                ? create.invoke(null, budgetMs, iterations, table, language, connection)
                : create.invoke(null, budgetMs, iterations, table, language, true, false, connection));
    }

    ConnectionFailure explain(Exception error) {
        boolean isGone = connection.hasEnded || error instanceof IOException;
        return new ConnectionFailure(isGone ? "closed the connection" : "sent an unreadable reply: " + error, error);
    }

    /** A bot that has already connected keeps its connection. */
    void stopWaiting() throws IOException {
        super.close();
    }

    @Override
    public void close() throws IOException {
        super.close();
        connection.close();
    }

    private static final class Connection extends Socket {
        private InputStream input;
        private boolean hasEnded;

        /** SocketAI would spin at full speed for the greeting, and for ever if none came. */
        void awaitGreeting() throws IOException, ConnectionFailure {
            input = new BufferedInputStream(super.getInputStream()) {
                @Override
                public synchronized int read(byte[] bytes, int start, int length) throws IOException {
                    int count = super.read(bytes, start, length);
                    hasEnded = count < 0;
                    return count;
                }
            };
            input.mark(1);
            if (input.read() < 0) throw new ConnectionFailure("closed the connection without a greeting", null);
            input.reset();
        }

        @Override
        public InputStream getInputStream() {
            return input;
        }
    }
}
