package dev.baton.schedules.internal;

import static java.util.Objects.requireNonNull;

import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.runtime.Loop;
import dev.baton.session.internal.runtime.Subscribers;
import dev.baton.session.internal.wire.Request;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.zookeeper.KeeperException.Code;
import org.jspecify.annotations.Nullable;

/**
 * The ensemble's time, for all of one session manager's schedules. It is read from the mtime of a write, and carried on by the
 * monotonic clock, so this machine's wall clock plays no part. It errs on the early side: a reading counts from when its
 * reply arrived.
 */
final class EnsembleClock implements SlotClock {
    /** A correction of more milliseconds than this is a jump. */
    private static final long JUMP = 250;

    /** Clocks are taken to differ in rate by up to one part in this many. */
    private static final long DRIFT = 1_000;

    /** The ensemble's time at a moment of the loop's clock. */
    private record Reading(long time, long at) {}

    private final Loop loop;
    private final Subscribers<Runnable> jumpListeners = new Subscribers<>();
    private volatile @Nullable Reading reading;
    private boolean forgotten;
    private CompletableFuture<Void> pending = CompletableFuture.completedFuture(null);

    EnsembleClock(Loop loop) {
        this.loop = loop;
    }

    @Override
    public long now() {
        Reading last = reading;
        return last == null ? 0 : last.time() + millisSince(last.at());
    }

    @Override
    public boolean isFresh(long maxAge) {
        Reading last = reading;
        return last != null && !forgotten && millisSince(last.at()) < maxAge;
    }

    @Override
    public CompletableFuture<Void> read(Session session, Request.Write touch) {
        if (!pending.isDone()) {
            return pending.exceptionally(anothersRefusal -> null);
        }
        CompletableFuture<Void> done = new CompletableFuture<>();
        pending = done;
        long sentAt = loop.now();
        session.retrying(touch, result -> {
            if (result.isOk()) {
                learn(requireNonNull(result.value().get(0).stat()).getMtime(), sentAt);
            } else if (!result.is(Code.NONODE) && !session.hasEnded()) {
                done.completeExceptionally(session.core().error(touch, result));
            }
            done.complete(null);
        });
        return done;
    }

    @Override
    public long learn(long mtime, long sentAt) {
        Reading last = reading;
        long expected = now();
        long time = mtime;
        if (last != null) {
            // A reply that waited in a queue says less than what was known, unless it rules that out.
            long known = expected - millisSince(last.at()) / DRIFT - 1;
            time = known <= mtime + millisSince(sentAt) ? Math.max(mtime, known) : mtime;
        }
        reading = new Reading(time, loop.now());
        forgotten = false;
        if (last != null && Math.abs(time - expected) > JUMP) {
            loop.execute(() -> jumpListeners.forEach(Runnable::run));
        }
        return mtime;
    }

    @Override
    public void forget() {
        forgotten = true;
    }

    @Override
    public Subscription onJump(Runnable action) {
        return jumpListeners.add(action);
    }

    private long millisSince(long nanos) {
        return TimeUnit.NANOSECONDS.toMillis(loop.now() - nanos);
    }
}
