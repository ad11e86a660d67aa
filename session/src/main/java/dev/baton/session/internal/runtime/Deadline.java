package dev.baton.session.internal.runtime;

import static java.util.Objects.requireNonNull;

import dev.baton.session.BatonException;
import dev.baton.session.InvalidInputException;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One caller's timeout, across all the waits of a blocking call. Thread-safe; never wait on the loop. */
public final class Deadline {
    /** About 146 years: far enough to mean never, and near enough not to overflow. */
    private static final Duration LONGEST = Duration.ofNanos(Long.MAX_VALUE / 2);

    private static final long STUCK_CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Duration timeout;
    private final long at;

    private Deadline(Duration timeout, long at) {
        this.timeout = timeout;
        this.at = at;
    }

    /** A negative timeout counts as zero. */
    public static Deadline after(Duration timeout) {
        return new Deadline(timeout, System.nanoTime() + nanos(timeout));
    }

    public static Deadline never() {
        return after(LONGEST);
    }

    /** The duration in nanoseconds, clamped so that it can be added to a clock reading. */
    public static long nanos(Duration duration) {
        return duration.isNegative() ? 0 : (duration.compareTo(LONGEST) > 0 ? LONGEST : duration).toNanos();
    }

    /** As {@link #nanos}, for a setting that must not be negative. */
    public static long checkedNanos(String name, Duration time) {
        if (requireNonNull(time, name).isNegative()) {
            throw new InvalidInputException(name + " must not be negative, but is " + Text.of(time));
        }
        return nanos(time);
    }

    /** For a blocking call that may return without waiting, and must notice an interrupt all the same. */
    public static void checkInterrupt() throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
    }

    public long nanosLeft() {
        return Math.max(0, at - System.nanoTime());
    }

    /** A deadline after the given time, or halfway to this one if that is sooner. */
    public Deadline firstPart(Duration length) {
        return new Deadline(timeout, System.nanoTime() + Math.min(length.toNanos(), nanosLeft() / 2));
    }

    /** A deadline the given time before this one, or halfway to it if that is later. */
    public Deadline leaving(Duration reserve) {
        return new Deadline(timeout, at - Math.min(reserve.toNanos(), nanosLeft() / 2));
    }

    /** Whether the future is done, either way, by the deadline. */
    public boolean await(Future<?> future) throws InterruptedException {
        try {
            future.get(nanosLeft(), TimeUnit.NANOSECONDS);
            return true;
        } catch (ExecutionException | CancellationException failed) {
            return true;
        } catch (TimeoutException late) {
            return false;
        }
    }

    /** The future's value or error. If it is not done by the deadline, it is left as it is and {@code late} is thrown. */
    public <T extends @Nullable Object> T valueOf(CompletableFuture<T> future, Supplier<? extends BatonException> late)
            throws InterruptedException {
        if (!await(future)) {
            throw late.get();
        }
        return Futures.valueOf(future);
    }

    /** As {@link #await}, but an interrupt is kept for later. */
    public boolean awaitUninterruptibly(Future<?> future) {
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return await(future);
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** As {@link #awaitUninterruptibly}, but gives up once {@code stuck} is true. It is asked ten times a second. */
    public boolean awaitUnlessStuck(Future<?> future, BooleanSupplier stuck) {
        while (!after(Duration.ofNanos(Math.min(nanosLeft(), STUCK_CHECK_NANOS)))
                .awaitUninterruptibly(future)) {
            if (nanosLeft() == 0 || stuck.getAsBoolean()) {
                return false;
            }
        }
        return true;
    }

    /** The whole timeout, for messages. */
    @Override
    public String toString() {
        return Text.of(timeout);
    }
}
