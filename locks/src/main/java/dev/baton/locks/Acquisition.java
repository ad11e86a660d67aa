package dev.baton.locks;

import dev.baton.session.DeadlineExceededException;
import dev.baton.session.SessionState;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.line.Contender;
import dev.baton.session.internal.line.LineMeters;
import dev.baton.session.internal.line.TimeoutCause;
import dev.baton.session.internal.recipe.LeasedGrant;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Text;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * One acquisition as its caller sees it, and the three ways to wait for it. Whichever of the hold and the caller's giving
 * up comes second is undone, so no hold is left without an owner. Thread-safe.
 */
final class Acquisition<H extends Hold> {
    static final Duration TRY_LIMIT = Duration.ofSeconds(3);

    private final Core core;
    private final Supplier<String> path;
    private final TimeoutCause.Lookup holders;
    final CompletableFuture<?> leftLine;

    /** Completes on the loop, so it is never shown to users. */
    final CompletableFuture<H> outcome = new CompletableFuture<>();

    private CompletableFuture<?> blocked = outcome;

    /** The path is that of the lock being waited for at the time. */
    Acquisition(Core core, Supplier<String> path, TimeoutCause.Lookup holders, CompletableFuture<?> leftLine) {
        this.core = core;
        this.path = path;
        this.holders = holders;
        this.leftLine = leftLine;
    }

    void succeed(H hold) {
        if (!outcome.complete(hold)) {
            hold.close();
        }
    }

    /** Ends the acquisition, and returns whether it was still open. */
    boolean fail(Throwable error) {
        return outcome.completeExceptionally(error);
    }

    /** Ends as {@code granted} does, and runs {@code leave} if it fails or is given up. */
    Acquisition<H> follow(
            CompletableFuture<LeasedGrant> granted,
            Function<LeasedGrant, H> asHold,
            LineMeters meters,
            Runnable leave) {
        Futures.onDone(outcome, hold -> {}, error -> {
            if (error instanceof TimeoutException) {
                meters.timedOut();
            }
            leave.run();
        });
        Futures.onDone(granted, grant -> succeed(asHold.apply(grant)), this::fail);
        return this;
    }

    H await(Deadline deadline) throws InterruptedException {
        String why;
        try {
            why = TimeoutCause.await(core, outcome, deadline, holders);
        } catch (InterruptedException e) {
            abandon(e);
            throw e;
        }
        if (why != null && fail(new TimeoutException())) {
            String lock = path.get();
            boolean byCaller = HoldsByThread.of(core).anyOnThisThread(lock, hold -> true);
            throw new DeadlineExceededException("Could not acquire " + lock + " within " + deadline + ": " + why
                    + (byCaller
                            ? ". The calling thread itself took a hold on it, and holds are not re-entrant; asLock() is"
                            : ""));
        }
        return Futures.valueOf(outcome);
    }

    /** Says how to tell that the lock is busy. Call it before any wait. */
    void blockedWhen(CompletableFuture<?> found) {
        blocked = found;
    }

    /** As {@link #await}, but while connected it stays past the deadline to learn whether the lock is free. */
    H awaitAtLeastAnswer(Deadline deadline) throws InterruptedException {
        if (deadline.nanosLeft() < TRY_LIMIT.toNanos() && core.state() == SessionState.CONNECTED) {
            try {
                Deadline.after(TRY_LIMIT).await(CompletableFuture.anyOf(outcome, blocked));
            } catch (InterruptedException e) {
                abandon(e);
                throw e;
            }
        }
        return await(deadline);
    }

    H awaitUninterruptibly() {
        Deadline.never().awaitUninterruptibly(outcome);
        return Futures.valueOf(outcome);
    }

    /** For an acquisition that does not wait in line. */
    Optional<H> awaitIfFree() throws InterruptedException {
        Deadline deadline = Deadline.after(TRY_LIMIT);
        try {
            deadline.await(settled());
        } catch (InterruptedException e) {
            abandon(e);
            throw e;
        }
        return ifFree();
    }

    Optional<H> awaitIfFreeUninterruptibly() {
        Deadline.after(TRY_LIMIT).awaitUninterruptibly(settled());
        return ifFree();
    }

    /** A refused contender's node is waited out too, or the caller's next step could find the line taken by it. */
    private CompletableFuture<?> settled() {
        CompletableFuture<Void> settled = new CompletableFuture<>();
        Runnable done = () -> settled.complete(null);
        Futures.onDone(outcome, hold -> done.run(), error -> Futures.onDone(leftLine, done));
        return settled;
    }

    private Optional<H> ifFree() {
        if (fail(new TimeoutException())) {
            throw new DeadlineExceededException("Could not tell within " + Text.of(TRY_LIMIT) + " whether " + path.get()
                    + " is free; the session is " + Text.tag(core.state()));
        }
        try {
            return Optional.of(Futures.valueOf(outcome));
        } catch (CompletionException e) {
            if (e.getCause() instanceof Contender.BusyException) {
                return Optional.empty();
            }
            throw e;
        }
    }

    <V> CompletableFuture<V> forUser(Function<H, V> view) {
        CompletableFuture<V> future = new CompletableFuture<>();
        Futures.onDone(
                outcome,
                hold -> core.admission().deliver(() -> {
                    if (!future.complete(view.apply(hold))) {
                        hold.close();
                    }
                }),
                error -> {
                    if (!future.isDone()) {
                        core.admission().deliver(() -> future.completeExceptionally(error));
                    }
                });
        Futures.onDone(
                future,
                value -> {
                    if (!outcome.isDone()) {
                        fail(new CancellationException());
                    }
                },
                this::abandon);
        return future;
    }

    private void abandon(Throwable why) {
        if (!fail(why) && !outcome.isCompletedExceptionally()) {
            outcome.join().close();
        }
    }
}
