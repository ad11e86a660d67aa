package dev.baton.session.internal.client;

import static java.util.Objects.requireNonNull;

import dev.baton.session.EndReason;
import dev.baton.session.Subscription;
import dev.baton.session.internal.runtime.Loop;
import dev.baton.session.internal.runtime.Subscribers;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.zookeeper.KeeperException.Code;
import org.jspecify.annotations.Nullable;

/**
 * A deadline before which the server cannot have expired the session, and the grants that rest on it. When it passes,
 * the lease has lapsed and they all end. Connection events cannot do this job: they may arrive after another client
 * already holds the lock.
 *
 * <p>{@link Heartbeat} sends the requests that move the deadline on, and {@link LeaseEvidence} works out how far.
 */
public final class Lease {
    /** A grant, as far as the lease needs to know it. */
    public interface Covered {
        void end(EndReason reason);
    }

    private final Session session;
    private final Loop loop;
    private final LeaseEvidence evidence = new LeaseEvidence();
    private final Set<Covered> grants = new LinkedHashSet<>();
    private final Set<String> anchors = new LinkedHashSet<>();
    private final Subscribers<Runnable> awaitingRenewal = new Subscribers<>();
    private volatile long deadline;
    private volatile boolean needed;
    private @Nullable Subscription alarm;
    private boolean revoked;

    Lease(Session session, Loop loop) {
        this.session = session;
        this.loop = loop;
        this.deadline = loop.now();
    }

    /** Keeps the lease renewed until closed, by checking a uniquely named ephemeral node of this session. */
    public Subscription keepRenewed(String ownNode) {
        anchors.add(ownNode);
        needed = true;
        return () -> {
            anchors.remove(ownNode);
            needed = !anchors.isEmpty();
        };
    }

    /** Whether a grant may begin now: the session is connected, and enough is left for the grant to be of use. */
    public boolean canGrant() {
        return !revoked && session.isConnected() && nanosLeft() >= session.timeoutNanos() / 4;
    }

    /** Runs the action once, at the first renewal after which {@link #canGrant} holds, unless closed first. */
    public Subscription whenGrantable(Runnable action) {
        AtomicReference<@Nullable Subscription> self = new AtomicReference<>();
        Subscription waiting = awaitingRenewal.add(() -> {
            requireNonNull(self.get()).close();
            action.run();
        });
        self.set(waiting);
        return waiting;
    }

    /** Ends the grant when the lease lapses, unless it is forgotten first. {@link #canGrant} must hold. */
    public void cover(Covered grant) {
        grants.add(grant);
        if (alarm == null) {
            alarm = loop.schedule(nanosLeft(), this::checkLapse);
        }
    }

    /** Negative once lapsed. Thread-safe. */
    public long nanosLeft() {
        // The deadline first: a pause between the two reads must not make the lease look longer.
        long until = deadline;
        return until - loop.now();
    }

    /** Whether anything is held or waited for. Thread-safe. */
    public boolean isNeeded() {
        return needed;
    }

    LeaseEvidence evidence() {
        return evidence;
    }

    /** Sends a write that changes nothing. Its success shows that the evidence so far came from a real leader. */
    void prove() {
        if (anchors.isEmpty()) {
            return;
        }
        String anchor = anchors.iterator().next();
        long touch = evidence.newestTouch();
        session.transmitForLease(Request.write(Op.check(anchor)), result -> {
            if (result.isOk()) {
                renew(touch);
            } else if (!result.is(Code.CONNECTIONLOSS) && anchors.remove(anchor)) {
                // Deleted or unreadable, so another node gets the next turn.
                anchors.add(anchor);
            }
        });
    }

    /** A write has succeeded, which proves that the leader had heard from this session at the given time or later. */
    void renew(long touch) {
        if (revoked) {
            return;
        }
        endGrantsIfLapsed();
        long timeout = session.timeoutNanos();
        // The twentieth covers clocks that run at different rates.
        long proven = touch + timeout - timeout / 20;
        if (proven - deadline > 0) {
            deadline = proven;
        }
        if (!awaitingRenewal.isEmpty() && canGrant()) {
            awaitingRenewal.forEach(Runnable::run);
        }
    }

    private void checkLapse() {
        endGrantsIfLapsed();
        alarm = grants.isEmpty() ? null : loop.schedule(nanosLeft(), this::checkLapse);
    }

    private void endGrantsIfLapsed() {
        if (nanosLeft() <= 0) {
            endGrants(EndReason.LEASE_LAPSED);
        }
    }

    /** Ends every grant and allows no more. */
    void revoke() {
        revoked = true;
        endGrants(EndReason.SESSION_ENDED);
        if (alarm != null) {
            alarm.close();
        }
    }

    private void endGrants(EndReason reason) {
        grants.forEach(grant -> grant.end(reason));
        grants.clear();
    }

    public void forget(Covered grant) {
        grants.remove(grant);
    }
}
