package dev.baton.session.internal.client;

import dev.baton.session.internal.wire.Limits;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.zookeeper.KeeperException.Code;

/**
 * One session's requests, in order. They wait here rather than in ZooKeeper's client while the connection is down or
 * too much is in flight, so that they can still be withdrawn.
 */
final class RequestQueue {
    private static final Request.Write BARRIER = Request.write(Op.check("/"));

    private final Session session;
    private final Core core;
    private final Set<Call<?>> queued = new LinkedHashSet<>();
    private final Set<Call<?>> inFlight = new LinkedHashSet<>();
    private int bytesInFlight;
    private long losses;
    private Barrier barrier = Barrier.NONE;

    /**
     * After a write is lost, the next server may not have seen it yet. Another write is ordered behind it, so nothing
     * else goes out until one has been answered.
     */
    private enum Barrier {
        NONE,
        NEEDED,
        SENT
    }

    RequestQueue(Session session, Core core) {
        this.session = session;
        this.core = core;
    }

    <T> Call<T> add(Request<T> request, boolean retrying, Consumer<Result<T>> onResult) {
        Call<T> call = new Call<>(this, request, core.sizeOf(request), retrying, onResult);
        if (session.hasEnded()) {
            core.loop().execute(() -> call.finish(Result.failed(Code.SESSIONEXPIRED)));
        } else if (call.bytes > Limits.REQUEST_BYTES) {
            core.loop().execute(() -> call.finish(Result.failed(Code.MARSHALLINGERROR)));
        } else {
            queued.add(call);
            pump();
        }
        return call;
    }

    void forget(Call<?> call) {
        core.loop().execute(() -> queued.remove(call));
    }

    long losses() {
        return losses;
    }

    void pump() {
        if (!session.isConnected()) {
            return;
        }
        if (barrier == Barrier.NEEDED) {
            barrier = Barrier.SENT;
            session.transmit(BARRIER, this::barrierAnswered);
        }
        while (barrier == Barrier.NONE
                && !queued.isEmpty()
                && inFlight.size() < Limits.REQUESTS_IN_FLIGHT
                && bytesInFlight < Limits.BYTES_IN_FLIGHT) {
            Call<?> call = queued.iterator().next();
            queued.remove(call);
            if (call.markSent()) {
                send(call);
            }
        }
    }

    private void barrierAnswered(Result<?> result) {
        // A refused check has been through the quorum too.
        barrier = result.is(Code.CONNECTIONLOSS) ? Barrier.NEEDED : Barrier.NONE;
        pump();
    }

    private <T> void send(Call<T> call) {
        inFlight.add(call);
        bytesInFlight += call.bytes;
        session.transmit(call.request, result -> answered(call, result));
    }

    private <T> void answered(Call<T> call, Result<T> result) {
        inFlight.remove(call);
        bytesInFlight -= call.bytes;
        boolean lost = result.is(Code.CONNECTIONLOSS);
        if (lost) {
            losses++;
            call.markLost();
            // A barrier that is in flight was sent after this write, so it serves.
            if (call.request instanceof Request.Write && barrier == Barrier.NONE) {
                barrier = Barrier.NEEDED;
            }
        }
        if (lost && call.retrying) {
            call.markQueued();
            queued.add(call);
        } else {
            call.finish(result);
        }
        pump();
    }

    void sessionEnded() {
        inFlight.forEach(Call::markLost);
        List<Call<?>> unanswered = new ArrayList<>(inFlight);
        unanswered.addAll(queued);
        inFlight.clear();
        queued.clear();
        unanswered.forEach(call -> call.finish(Result.failed(Code.SESSIONEXPIRED)));
    }
}
