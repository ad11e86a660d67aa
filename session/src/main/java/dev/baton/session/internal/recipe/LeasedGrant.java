package dev.baton.session.internal.recipe;

import static java.util.Objects.requireNonNull;

import dev.baton.session.BatonException;
import dev.baton.session.EndReason;
import dev.baton.session.Grant;
import dev.baton.session.GrantLostException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.Subscription;
import dev.baton.session.Writes;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.client.Lease;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Subscribers;
import dev.baton.session.internal.runtime.Text;
import dev.baton.session.internal.wire.Errors;
import dev.baton.session.internal.wire.Op;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A grant that stands while its session's lease does. Recipes wrap it for their users. Thread-safe. */
public final class LeasedGrant implements Grant, Lease.Covered {
    private static final String ASKED = "an operator asked it to release";

    private final Session session;
    private final Lease lease;
    private final String what;
    private final long token;
    private final List<Op> guards;
    private final Consumer<EndReason> onEnd;
    private final AtomicReference<@Nullable EndReason> reason = new AtomicReference<>();
    private final CompletableFuture<EndReason> ended = new CompletableFuture<>();
    private final CompletableFuture<Void> removed = new CompletableFuture<>();
    private final UsersStage<EndReason> usersView;
    private final Subscribers<Runnable> endListeners = new Subscribers<>();
    private int unsettledWrites;

    /** Whether it ended on an operator's request, and whether its node is still kept for its holder to release. */
    private volatile boolean asked;

    private volatile boolean kept;

    private LeasedGrant(Session session, String what, long token, List<Op> guards, Consumer<EndReason> onEnd) {
        this.session = session;
        this.lease = session.lease();
        this.what = what;
        this.token = token;
        this.guards = guards;
        this.onEnd = onEnd;
        this.usersView = new UsersStage<>(session.core(), ended);
    }

    /**
     * Begins a grant, on the loop. {@link Lease#canGrant} must hold.
     *
     * @param what such as "The hold on /locks/a", for messages
     * @param guards checks that pass only while the grant's nodes exist
     * @param onEnd runs on the loop once the grant has ended, and must see to its nodes
     */
    public static LeasedGrant begin(
            Session session, String what, long token, List<Op> guards, Consumer<EndReason> onEnd) {
        LeasedGrant grant = new LeasedGrant(session, what, token, guards, onEnd);
        session.lease().cover(grant);
        return grant;
    }

    @Override
    public long token() {
        return token;
    }

    @Override
    public boolean isValid() {
        if (lease.nanosLeft() <= 0) {
            // Recorded here, so that a renewal that is just arriving cannot bring the grant back.
            end(EndReason.LEASE_LAPSED);
        }
        return reason.get() == null;
    }

    @Override
    public Duration timeLeft() {
        return isValid() ? Duration.ofNanos(Math.max(0, lease.nanosLeft())) : Duration.ZERO;
    }

    @Override
    public CompletionStage<EndReason> whenEnded() {
        return usersView.get();
    }

    @Override
    public void write(Writes writes, Duration timeout) throws InterruptedException {
        GuardedWrite.apply(List.of(this), writes, timeout);
    }

    /** Gives the grant up, unless it has been lost already. After {@link #endOnRequest} it gives up the node. */
    public void release() {
        if (isValid()) {
            end(EndReason.RELEASED);
        }
        if (kept) {
            session.core().loop().execute(() -> {
                if (kept) {
                    kept = false;
                    onEnd.accept(EndReason.NODE_DELETED);
                }
            });
        }
    }

    /**
     * Ends the grant as a deletion would, but keeps its node until {@link #release}, so that its successor waits for its
     * work to stop. On the loop.
     *
     * @return whether the node is being kept; false if the grant had ended in another way
     */
    public boolean endOnRequest() {
        if (isValid()) {
            // Set first, so that a release that finds the grant ended also finds the node kept.
            kept = true;
            asked = true;
            if (!end(EndReason.NODE_DELETED, ASKED, false)) {
                kept = false;
                asked = false;
            }
        }
        return kept;
    }

    public boolean isKept() {
        return kept;
    }

    /** Whether it has ended, but its successor waits for its holder: on request, or as a master that steps down. */
    public boolean isAwaited() {
        return kept || reason.get() == EndReason.RELEASED;
    }

    /** Releases, and waits until the grant's node is gone. */
    public void release(Deadline deadline) throws InterruptedException {
        release();
        if (reason.get() != EndReason.RELEASED) {
            throw lost();
        }
        if (!deadline.await(removed)) {
            throw new OutcomeUnknownException(what + " is released, but ZooKeeper has not confirmed it within "
                    + deadline + "; the session keeps trying");
        }
        Futures.valueOf(removed);
    }

    /** Ends the grant at once, if it still stands. */
    @Override
    public void end(EndReason why) {
        end(why, Errors.causeOf(why), true);
    }

    private boolean end(EndReason why, @Nullable String cause, boolean givesUpNode) {
        boolean first = reason.compareAndSet(null, why);
        if (first) {
            Core core = session.core();
            core.loop().execute(() -> {
                lease.forget(this);
                endListeners.forEach(Runnable::run);
                if (givesUpNode) {
                    onEnd.accept(why);
                }
                ended.complete(why);
                if (why != EndReason.RELEASED && core.isOpen()) {
                    core.log(LeasedGrant.class).warn("{} (token {}) is lost: {}", what, token, cause);
                }
            });
        }
        return first;
    }

    /** Completes on the loop once the grant's node is gone after a release, and fails if that cannot be confirmed. */
    public CompletableFuture<Void> removed() {
        return removed;
    }

    /** Completes on the loop, so it is never shown to users. */
    public CompletableFuture<EndReason> ended() {
        return ended;
    }

    /** The error for using this grant once it has ended. */
    public GrantLostException lost() {
        EndReason why = requireNonNull(reason.get());
        return asked ? new GrantLostException(what + " is lost: " + ASKED, why) : Errors.lost(what, why);
    }

    public Session session() {
        return session;
    }

    public List<Op> guards() {
        return guards;
    }

    /** Reports the end of the grant's {@link OwnNode}, with its cause. */
    public void nodeGone(@Nullable BatonException cause) {
        kept = false;
        if (cause == null) {
            removed.complete(null);
            return;
        }
        // Asking first lets a lapse that nobody has noticed yet stand as the reason.
        if (isValid()) {
            if (cause instanceof GrantLostException lost) {
                end(lost.reason());
            } else {
                end(EndReason.NODE_DELETED, cause.getMessage(), true);
            }
        }
        nodeStuck(new OutcomeUnknownException(
                what + " is released, but its session ended before ZooKeeper confirmed it"));
    }

    /** Reports that the grant's node may still be there. */
    public void nodeStuck(BatonException why) {
        removed.completeExceptionally(why);
    }

    /** Runs the action when the grant ends, ahead of its recipe. On the loop. */
    Subscription onEnded(Runnable action) {
        return endListeners.add(action);
    }

    void countUnsettledWrites(int change) {
        unsettledWrites += change;
    }

    /** Whether a guarded write may yet be applied. */
    public boolean hasUnsettledWrites() {
        return unsettledWrites > 0;
    }

    @Override
    public String toString() {
        EndReason why = reason.get();
        return what + " (token " + token + (why == null ? ")" : ", " + Text.tag(why) + ")");
    }
}
