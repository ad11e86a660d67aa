package dev.baton.session.internal.client;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Works out the latest moment at which the leader is known to have heard from this session.
 *
 * <p>A follower notes each request, but tells the leader only in its reply to the leader's next ping, at most T/4
 * later. So if sync A is answered, then 0.275 T passes, then sync B is answered, the follower has passed A on, and any
 * write that it forwards after that reaches the leader behind it. A handshake touches the session on the leader itself.
 *
 * <p>This is evidence, not yet proof: only a write that is sent afterwards and succeeds shows that the leader was real.
 */
final class LeaseEvidence {
    private record Answered(long sentAt, long answeredAt) {}

    private final Deque<Answered> recentSyncs = new ArrayDeque<>();
    private long newestTouch;

    void start(long beforeHandshake) {
        newestTouch = beforeHandshake;
    }

    void syncAnswered(long sentAt, long answeredAt, long timeoutNanos) {
        long pingGap = timeoutNanos / 40 * 11;
        while (!recentSyncs.isEmpty() && sentAt - recentSyncs.getFirst().answeredAt() >= pingGap) {
            touchedAfter(recentSyncs.removeFirst().sentAt());
        }
        recentSyncs.addLast(new Answered(sentAt, answeredAt));
    }

    /** Whatever succeeds from now on has come through a handshake that began after this request was sent. */
    void connectionLost(long sentAt) {
        touchedAfter(sentAt);
    }

    long newestTouch() {
        return newestTouch;
    }

    private void touchedAfter(long time) {
        if (time - newestTouch > 0) {
            newestTouch = time;
        }
    }
}
