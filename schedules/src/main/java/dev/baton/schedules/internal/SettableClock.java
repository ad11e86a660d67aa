package dev.baton.schedules.internal;

import static java.util.Objects.requireNonNull;

import dev.baton.schedules.TestClock;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.wire.Request;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** A test's clock, which needs no readings. Thread-safe. */
public final class SettableClock implements TestClock, SlotClock {
    private final long origin = System.nanoTime();
    private final AtomicLong atOrigin;
    private final List<Runnable> jumpListeners = new CopyOnWriteArrayList<>();

    public SettableClock(Instant start) {
        this.atOrigin = new AtomicLong(requireNonNull(start, "start").toEpochMilli());
    }

    @Override
    public Instant instant() {
        return Instant.ofEpochMilli(now());
    }

    @Override
    public void advance(Duration time) {
        atOrigin.addAndGet(TimeUnit.NANOSECONDS.toMillis(Deadline.checkedNanos("time", time)));
        jumpListeners.forEach(Runnable::run);
    }

    @Override
    public long now() {
        return atOrigin.get() + TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - origin);
    }

    @Override
    public boolean isFresh(long maxAge) {
        return true;
    }

    @Override
    public CompletableFuture<Void> read(Session session, Request.Write touch) {
        return CompletableFuture.completedFuture(null);
    }

    @Override
    public long learn(long mtime, long sentAt) {
        return now();
    }

    @Override
    public void forget() {}

    @Override
    public Subscription onJump(Runnable action) {
        jumpListeners.add(action);
        return () -> jumpListeners.remove(action);
    }
}
