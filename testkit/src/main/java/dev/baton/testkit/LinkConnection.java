package dev.baton.testkit;

import java.io.Closeable;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.zookeeper.ClientCnxn;
import org.jspecify.annotations.Nullable;

/** One client connection through a link. It follows ZooKeeper's protocol far enough to count and to lose messages. */
final class LinkConnection {
    private record Doomed(int xid, SeenRequest request, Loss loss) {}

    // A handshake's reply starts with the protocol version and the timeout.
    private static final int SESSION_ID_OFFSET = 2 * Integer.BYTES;

    private final Link link;
    private final Socket client;
    private final Socket server = new Socket();
    private final int serverPort;
    private final Pipe requests;
    private final Pipe replies;
    private final AtomicBoolean ended = new AtomicBoolean();
    private volatile @Nullable Doomed doomed;
    private boolean handshakeSent;
    private boolean handshakeAnswered;

    LinkConnection(Link link, Socket client, int serverNumber, int serverPort) {
        this.link = link;
        this.client = client;
        this.serverPort = serverPort;
        requests = new Pipe(link::oneWayNanos, link::nanosToCarry, () -> link.holdsRequests(serverNumber));
        replies = new Pipe(link::oneWayNanos, link::nanosToCarry, () -> link.holdsReplies(serverNumber));
    }

    void start() {
        TestThreads.start("link-from-client", () -> {
            requests.readFrom(client, this::admitRequest);
            // A client that gave up on a stalled connect must not have its handshake turn up later.
            if (!server.isConnected() && doomed == null) {
                end();
            }
        });
        TestThreads.start("link-to-server", () -> {
            requests.deliverTo(this::connect);
            end();
        });
    }

    void wake() {
        requests.wake();
        replies.wake();
    }

    void close() {
        requests.close();
        replies.close();
        closeQuietly(client);
        closeQuietly(server);
    }

    static void closeQuietly(Closeable socket) {
        try {
            socket.close();
        } catch (IOException e) {
            // It is unusable either way.
        }
    }

    private Socket connect() throws IOException {
        client.setTcpNoDelay(true);
        server.setTcpNoDelay(true);
        server.connect(Ports.address(serverPort));
        TestThreads.start("link-from-server", () -> replies.readFrom(server, this::admitReply));
        TestThreads.start("link-to-client", () -> {
            replies.deliverTo(() -> client);
            end();
        });
        return server;
    }

    private boolean admitRequest(byte[] frame) {
        link.traffic().bytesSent.add(Integer.BYTES + frame.length);
        if (!handshakeSent || frame.length < Integer.BYTES) {
            handshakeSent = true;
            return true;
        }
        int xid = ByteBuffer.wrap(frame).getInt();
        if (xid == ClientCnxn.PING_XID) {
            return true;
        }
        SeenRequest request = SeenRequest.parse(frame);
        link.traffic().record(request);
        Loss loss = doomed == null ? link.takeLossFor(request) : null;
        if (loss == null) {
            return true;
        }
        doomed = new Doomed(xid, request, loss);
        if (ended.get()) {
            reportLoss();
        }
        return loss.reachesServer();
    }

    private boolean admitReply(byte[] frame) {
        ByteBuffer reply = ByteBuffer.wrap(frame);
        if (!handshakeAnswered) {
            handshakeAnswered = true;
            link.sawSession(reply.getLong(SESSION_ID_OFFSET));
        } else {
            int xid = reply.getInt();
            Doomed target = doomed;
            if (target != null && target.xid() == xid) {
                return false;
            }
            if (xid == ClientCnxn.NOTIFICATION_XID) {
                link.traffic().watchEvents.increment();
            }
        }
        link.traffic().bytesReceived.add(Integer.BYTES + frame.length);
        return true;
    }

    private void end() {
        if (!ended.getAndSet(true)) {
            reportLoss();
            close();
            link.forget(this);
        }
    }

    private void reportLoss() {
        Doomed target = doomed;
        if (target != null) {
            // Cut first, so that the client finds no moment in which to reconnect.
            if (target.loss().thenCut()) {
                link.cut();
            }
            close();
            link.forget(this);
            target.loss().done().complete(target.request());
        }
    }
}
