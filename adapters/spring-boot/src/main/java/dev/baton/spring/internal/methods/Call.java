package dev.baton.spring.internal.methods;

import dev.baton.session.EndReason;
import dev.baton.session.Grant;
import dev.baton.session.GrantLostException;
import dev.baton.session.internal.runtime.Deadline;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One call of an annotated method, on its thread, from its admission to its return. Calls nest. A transaction may commit
 * only while every call around it may go on.
 */
public final class Call implements AutoCloseable {
    private static final ThreadLocal<Call> INNERMOST = new ThreadLocal<>();
    /** A grant is seen to have ended at once, but says why on the callback executor. */
    private static final Duration REASON_LIMIT = Duration.ofSeconds(1);

    private final Thread thread = Thread.currentThread();
    private final @Nullable Call outer = INNERMOST.get();
    /** A grant or a delivery. */
    private final Object subject;

    private final BooleanSupplier stands;
    private final boolean isTerm;
    private volatile boolean interrupted;
    private volatile boolean committed;

    private Call(Object subject, BooleanSupplier stands, boolean isTerm) {
        this.subject = subject;
        this.stands = stands;
        this.isTerm = isTerm;
        INNERMOST.set(this);
    }

    /** Begins a call under a grant or a delivery, which may go on for as long as it stands. */
    public static Call begin(Object subject, BooleanSupplier stands) {
        return new Call(subject, stands, false);
    }

    public static Call beginUnderTerm(Grant term, BooleanSupplier stands) {
        return new Call(term, stands, true);
    }

    public static Optional<Grant> innermostGrant(boolean termsOnly) {
        return onThisThread()
                .filter(call -> termsOnly ? call.isTerm : call.subject instanceof Grant)
                .map(call -> (Grant) call.subject)
                .findFirst();
    }

    /** Whether the calling thread is already at work under this grant. */
    public static boolean isUnder(Grant grant) {
        return onThisThread().anyMatch(call -> call.subject.equals(grant));
    }

    /** From the innermost outwards. */
    static Stream<Call> onThisThread() {
        return Stream.iterate(INNERMOST.get(), Objects::nonNull, call -> call.outer);
    }

    /** Throws a {@link GrantLostException} that ends with the consequence, unless the call may go on. On any thread. */
    public void check(String consequence) {
        if (interrupted || !stands.getAsBoolean()) {
            throw lost(consequence);
        }
    }

    private GrantLostException lost(String consequence) {
        if (!(subject instanceof Grant grant)) {
            return new GrantLostException(
                    subject + " is no longer this consumer's, so " + consequence,
                    interrupted ? EndReason.RELEASED : EndReason.LEASE_LAPSED);
        }
        if (grant.isValid()) {
            return new GrantLostException(grant + " is being given up, so " + consequence, EndReason.RELEASED);
        }
        CompletableFuture<EndReason> reason = grant.whenEnded().toCompletableFuture();
        Deadline.after(REASON_LIMIT).awaitUninterruptibly(reason);
        return new GrantLostException(grant + " has ended, so " + consequence, reason.getNow(EndReason.LEASE_LAPSED));
    }

    /** Whether the call is still under way, and a transaction that could write has committed during it. */
    public boolean hasCommitted() {
        return committed;
    }

    /** Whether Baton has interrupted it. */
    public boolean wasInterrupted() {
        return interrupted;
    }

    void markCommitted() {
        committed = true;
    }

    boolean isOnThisThread() {
        return thread.equals(Thread.currentThread());
    }

    void interrupt() {
        interrupted = true;
        thread.interrupt();
    }

    /** On the call's own thread, once nothing can call {@link #interrupt()} any more. */
    @Override
    public void close() {
        // What a returned future goes on to do is no part of any commit so far.
        committed = false;
        if (outer == null) {
            INNERMOST.remove();
        } else {
            INNERMOST.set(outer);
        }
        if (interrupted) {
            // The thread is borrowed, so our interrupt must not reach its next task. Outer calls keep theirs.
            Thread.interrupted();
            if (onThisThread().anyMatch(call -> call.interrupted)) {
                thread.interrupt();
            }
        }
    }
}
