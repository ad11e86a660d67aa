package dev.baton.queues.internal;

import static java.util.Objects.requireNonNull;

import dev.baton.queues.PolledDelivery;
import dev.baton.queues.RetryLaterException;
import dev.baton.session.BatonException;
import dev.baton.session.ClosedException;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.EndReason;
import dev.baton.session.GrantLostException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Futures;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Hands items to the threads that poll one queue instance, first come first served. It claims nothing ahead. */
final class Pollers<T> extends Dispatcher<T> {
    /** A thread that waits for an item, or to hear that there is none. */
    private record Caller(CompletableFuture<Optional<ClaimedItem>> claimed) {}

    private final Set<Caller> callers = new LinkedHashSet<>();
    /** Those of the callers that wait only for the next look at the store. */
    private final Set<Caller> awaitingLook = new LinkedHashSet<>();

    private final Set<DeliveryAttempt<T>> unsettled = new LinkedHashSet<>();
    /** Items in callers' hands, whether decoded yet or not. */
    private int handedOut;
    /** After an empty poll it keeps asking for a moment, so that polling in a loop keeps its place among idle consumers. */
    private long lingerUntil;

    private boolean lingering;
    private boolean looking;

    Pollers(Context<T> context) {
        super(context);
    }

    /** One that does not wait for an item to arrive ends as soon as the store has none. */
    Optional<PolledDelivery<T>> poll(Deadline deadline, boolean waits) throws InterruptedException {
        do {
            ClaimedItem claimed = awaitItem(deadline, waits);
            if (claimed == null) {
                break;
            }
            T item = claimed.isValid() ? decode(claimed) : null;
            if (item != null) {
                Polled delivery = new Polled(claimed, item);
                loop.execute(() -> handOver(delivery));
                return Optional.of(delivery);
            }
            loop.execute(this::returned);
        } while (deadline.nanosLeft() > 0);
        return Optional.empty();
    }

    private @Nullable ClaimedItem awaitItem(Deadline deadline, boolean waits) throws InterruptedException {
        Deadline.checkInterrupt();
        Caller caller = new Caller(new CompletableFuture<>());
        context.runtime().admit(deadline, context.options().path(), () -> {
            callers.add(caller);
            if (isStopping()) {
                stop();
            } else {
                dispatch();
                progress();
                if (!waits && callers.contains(caller)) {
                    awaitingLook.add(caller);
                    look();
                }
            }
        });
        try {
            deadline.await(caller.claimed());
        } catch (InterruptedException e) {
            if (giveUp(caller)) {
                throw e;
            }
            // The item is this caller's by now, and must not be dropped.
            Thread.currentThread().interrupt();
        }
        if (!giveUp(caller)) {
            return Futures.valueOf(caller.claimed()).orElse(null);
        } else if (waits) {
            return null;
        }
        throw new DeadlineExceededException(
                "The queue at " + context.options().path() + " did not answer within " + deadline);
    }

    /** One look is under way at a time. Callers that come during it share the next, since it may miss their items. */
    private void look() {
        if (looking || awaitingLook.isEmpty() || isStopping()) {
            return;
        }
        looking = true;
        List<Caller> asked = List.copyOf(awaitingLook);
        awaitingLook.clear();
        Futures.onDone(
                source().lookNow(),
                () -> loop.execute(() -> {
                    looking = false;
                    // A source that stops has its own answer for them.
                    if (!isStopping()) {
                        asked.stream()
                                .filter(callers::remove)
                                .forEach(caller -> caller.claimed().complete(Optional.empty()));
                        look();
                        progress();
                    }
                }));
    }

    private boolean giveUp(Caller caller) {
        if (!caller.claimed().cancel(false)) {
            return false;
        }
        loop.execute(() -> {
            callers.remove(caller);
            awaitingLook.remove(caller);
            lingerUntil = loop.now() + LONGEST_WAIT;
            if (!lingering) {
                linger();
            }
        });
        return true;
    }

    private void linger() {
        long left = lingerUntil - loop.now();
        lingering = left > 0;
        if (lingering) {
            loop.schedule(left, this::linger);
        }
        progress();
    }

    @Override
    synchronized void dispatch() {
        while (startable() > 0 && !callers.isEmpty()) {
            Caller caller = callers.iterator().next();
            callers.remove(caller);
            if (caller.claimed().complete(Optional.of(peekItem()))) {
                nextItem();
                handedOut++;
                lingerUntil = loop.now();
            }
        }
    }

    private void handOver(Polled delivery) {
        unsettled.add(delivery);
        begin(delivery);
        if (isStopping()) {
            stop();
        }
    }

    private void returned() {
        handedOut--;
        progress();
    }

    private int asking() {
        return Math.max(callers.size(), lingering && lingerUntil - loop.now() > 0 ? 1 : 0);
    }

    @Override
    int itemsWanted(int waitingItems) {
        return asking() - waitingItems;
    }

    @Override
    public int slots() {
        return handedOut + asking();
    }

    @Override
    public int lookahead() {
        return 0;
    }

    @Override
    boolean hasAttempts() {
        return handedOut > 0;
    }

    @Override
    void takenBack(DeliveryAttempt<T> attempt) {
        unsettled.remove(attempt);
        returned();
    }

    @Override
    void stopping(@Nullable BatonException error) {
        for (Caller caller : callers) {
            caller.claimed()
                    .completeExceptionally(
                            error != null
                                    ? error
                                    : new ClosedException(
                                            "The queue at " + context.options().path() + " has been closed"));
        }
        callers.clear();
        for (DeliveryAttempt<T> attempt : List.copyOf(unsettled)) {
            conclude(
                    attempt,
                    Failure.of("Its queue was closed before it was acknowledged", Failure.Kind.ORDINARY),
                    stored -> {});
            takenBack(attempt);
        }
    }

    private final class Polled extends DeliveryAttempt<T> implements PolledDelivery<T> {
        private final AtomicBoolean settledByCaller = new AtomicBoolean();

        Polled(ClaimedItem claimed, T item) {
            super(claimed, item, loop.now());
        }

        @Override
        public void ack(Duration timeout) throws InterruptedException {
            settle(null, Deadline.after(timeout));
        }

        @Override
        public void retry(String error, Duration timeout) throws InterruptedException {
            settle(Failure.of(requireNonNull(error, "error"), Failure.Kind.ORDINARY), Deadline.after(timeout));
        }

        @Override
        public void retryLater(Duration delay, Duration timeout) throws InterruptedException {
            fail(new RetryLaterException(delay), timeout);
        }

        @Override
        public void deadLetter(String error, Duration timeout) throws InterruptedException {
            settle(Failure.of(requireNonNull(error, "error"), Failure.Kind.FINAL), Deadline.after(timeout));
        }

        @Override
        public void fail(Throwable thrown, Duration timeout) throws InterruptedException {
            settle(Failure.of(requireNonNull(thrown, "thrown")), Deadline.after(timeout));
        }

        private void settle(@Nullable Failure failure, Deadline deadline) throws InterruptedException {
            if (settledByCaller.getAndSet(true)) {
                throw new GrantLostException(this + " is settled already", EndReason.RELEASED);
            }
            Failure outcome = failure == null ? null : logged(this, failure);
            CompletableFuture<Optional<BatonException>> refusal = new CompletableFuture<>();
            loop.execute(() -> {
                if (conclude(this, outcome, why -> refusal.complete(Optional.ofNullable(why)))) {
                    takenBack(this);
                } else {
                    refusal.complete(Optional.of(new GrantLostException(
                            this + " was taken back: its time ran out or its queue was closed",
                            EndReason.LEASE_LAPSED)));
                }
            });
            if (!deadline.await(refusal)) {
                throw new OutcomeUnknownException("The outcome of " + this + " was not confirmed within " + deadline);
            }
            Optional<BatonException> why = refusal.join();
            if (why.isPresent()) {
                throw why.get();
            }
        }
    }
}
