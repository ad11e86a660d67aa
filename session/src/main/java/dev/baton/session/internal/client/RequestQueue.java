package dev.baton.session.internal.client;

import dev.baton.session.internal.runtime.Backoff;
import dev.baton.session.internal.runtime.Retry;
import dev.baton.session.internal.wire.Limits;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.zookeeper.KeeperException.Code;
import org.jspecify.annotations.Nullable;

/**
 * Sends one session's requests. They wait here rather than in ZooKeeper's client while the connection is down, the
 * {@link SendWindow} is full or the server is turning requests away, so that they can still be withdrawn and small work
 * can pass bulk work. {@link WaitingRequests} says which order is kept.
 */
final class RequestQueue {
    private static final Request.Write BARRIER = Request.write(Op.check("/"));
    private static final Backoff WHILE_TURNED_AWAY = new Backoff(Duration.ofMillis(50), Duration.ofSeconds(1));

    /**
     * After a write is lost, the next server may not have seen it yet. Another write is ordered behind it, so nothing
     * else goes out until one has been answered.
     */
    private enum Barrier {
        NONE,
        NEEDED,
        SENT
    }

    private final Session session;
    private final Core core;
    private final WaitingRequests waiting;
    private final SendWindow window;
    private final Retry pause;
    private final Set<Call<?>> inFlight = new LinkedHashSet<>();
    private long losses;
    private Barrier barrier = Barrier.NONE;
    private boolean paused;

    RequestQueue(Session session, Core core) {
        this.session = session;
        this.core = core;
        this.waiting = new WaitingRequests(core.bulkRoots());
        this.window = new SendWindow(core.loop(), session::timeoutNanos);
        this.pause = core.newRetry(WHILE_TURNED_AWAY);
    }

    <T> Call<T> add(Request<T> request, boolean retrying, Consumer<Result<T>> onResult) {
        Call<T> call = new Call<>(this, request, core.sizeOf(request), retrying, onResult);
        if (session.hasEnded()) {
            core.loop().execute(() -> call.finish(Result.failed(Code.SESSIONEXPIRED)));
        } else if (call.bytes > Limits.REQUEST_BYTES) {
            core.loop().execute(() -> call.finish(Result.failed(Code.MARSHALLINGERROR)));
        } else {
            waiting.add(call);
            pump();
        }
        return call;
    }

    void forget(Call<?> call) {
        core.loop().execute(() -> {
            waiting.remove(call);
            pump();
        });
    }

    long losses() {
        return losses;
    }

    SendWindow window() {
        return window;
    }

    /** The server is there but did not run a request, so sending it again at once would only add to the load. */
    void turnedAway() {
        if (!paused) {
            paused = true;
            pause.later(() -> {
                paused = false;
                pump();
            });
        }
    }

    void pump() {
        if (!session.isConnected() || paused) {
            return;
        }
        if (barrier == Barrier.NEEDED) {
            barrier = Barrier.SENT;
            session.transmit(BARRIER, this::barrierAnswered);
        }
        boolean sending = barrier == Barrier.NONE;
        while (sending) {
            sending = sendFirstOf(waiting.next(), window::hasRoomFor)
                    || sendFirstOf(waiting.smallWork(), this::fitsTheReserve);
        }
    }

    private boolean sendFirstOf(WaitingRequests.@Nullable Group group, Predicate<SendWindow.Cost> fits) {
        Call<?> call = group == null ? null : group.first();
        if (group == null || call == null) {
            return false;
        }
        SendWindow.Cost cost = group.replies.costOf(call.request, call.bytes);
        if (!fits.test(cost)) {
            return false;
        }
        waiting.take(call);
        if (call.markSent()) {
            send(call, group, cost);
        }
        return true;
    }

    private boolean fitsTheReserve(SendWindow.Cost cost) {
        WaitingRequests.Group small = waiting.smallWork();
        return small.requestsInFlight < SendWindow.RESERVED_REQUESTS
                && small.bytesInFlight + cost.most() <= SendWindow.RESERVED_BYTES;
    }

    private void barrierAnswered(Result<?> result) {
        // A refused check has been through the quorum too.
        barrier = result.is(Code.CONNECTIONLOSS) ? Barrier.NEEDED : Barrier.NONE;
        pump();
    }

    private <T> void send(Call<T> call, WaitingRequests.Group group, SendWindow.Cost cost) {
        inFlight.add(call);
        group.requestsInFlight++;
        group.bytesInFlight += cost.most();
        group.replies.sent(call.request);
        SendWindow.Sent sent = window.sent(cost);
        session.transmit(call.request, result -> {
            inFlight.remove(call);
            group.requestsInFlight--;
            group.bytesInFlight -= cost.most();
            long replyBytes = group.replies.finished(call.request, result);
            if (result.is(Code.CONNECTIONLOSS)) {
                window.lost(sent);
                lost(call, result);
            } else {
                window.answered(sent, call.bytes + replyBytes);
                pause.succeeded();
                call.finish(result);
            }
            pump();
        });
    }

    private <T> void lost(Call<T> call, Result<T> result) {
        losses++;
        call.markLost();
        // A barrier that is in flight was sent after this write, so it serves.
        if (call.request instanceof Request.Write && barrier == Barrier.NONE) {
            barrier = Barrier.NEEDED;
        }
        if (call.retrying) {
            call.markQueued();
            waiting.add(call);
        } else {
            call.finish(result);
        }
    }

    void sessionEnded() {
        pause.close();
        inFlight.forEach(Call::markLost);
        List<Call<?>> unanswered = new ArrayList<>(inFlight);
        unanswered.addAll(waiting.removeAll());
        inFlight.clear();
        unanswered.forEach(call -> call.finish(Result.failed(Code.SESSIONEXPIRED)));
    }
}
