package dev.baton.session.internal.client;

import dev.baton.session.Subscription;
import dev.baton.session.internal.runtime.Loop;
import dev.baton.session.internal.runtime.Text;
import dev.baton.session.internal.wire.Request;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the lease renewed. Every T/10, where T is the session timeout, it sends a sync and then a write that changes
 * nothing. If the connection stays silent, it drops the socket while there is still time to find another server.
 */
final class Heartbeat {
    private static final Logger LOG = LoggerFactory.getLogger(Heartbeat.class);
    private static final Request.Sync SYNC = new Request.Sync("/");

    /** The requested timeout may be far longer than the one that the server will grant. */
    private static final long LONGEST_PERIOD_UNCONNECTED = TimeUnit.SECONDS.toNanos(1);

    /** Reconnecting takes up to 2 s, so leaving a slow server sooner than this would cost more than it saves. */
    private static final long LEAST_PATIENCE = TimeUnit.MILLISECONDS.toNanos(1500);

    private final Session session;
    private final Lease lease;
    private final Loop loop;
    private Subscription next = () -> {};
    private long lastHeard;

    Heartbeat(Session session, Lease lease, Loop loop) {
        this.session = session;
        this.lease = lease;
        this.loop = loop;
    }

    void start() {
        scheduleNext();
    }

    void connected() {
        heard();
        lease.prove();
        beat();
    }

    void heard() {
        lastHeard = loop.now();
    }

    void stop() {
        next.close();
    }

    /** Also runs while disconnected: a sync that fails was sent before the next handshake, which the leader will see. */
    private void beat() {
        scheduleNext();
        long sentAt = loop.now();
        long patience = Math.max(session.timeoutNanos() / 20 * 3, LEAST_PATIENCE);
        Subscription watchdog = loop.schedule(patience, () -> leaveIfSilentSince(sentAt));
        session.transmitHeartbeat(SYNC, result -> {
            watchdog.close();
            if (result.isOk()) {
                lease.evidence().syncAnswered(sentAt, loop.now(), session.timeoutNanos());
                lease.prove();
                session.core().synced(session);
            }
        });
    }

    private void scheduleNext() {
        next.close();
        long period = session.timeoutNanos() / 10;
        next = loop.scheduleFirst(
                session.id() == 0 ? Math.min(period, LONGEST_PERIOD_UNCONNECTED) : period, this::beat);
    }

    private void leaveIfSilentSince(long sentAt) {
        if (session.isConnected() && lastHeard - sentAt <= 0) {
            LOG.warn("No answer from ZooKeeper for {}; reconnecting", Text.of(Duration.ofNanos(loop.now() - sentAt)));
            heard();
            session.dropConnection();
            // The client notices the closed socket only when it has something to send.
            session.transmit(SYNC, result -> {});
        }
    }
}
