package dev.baton.integration.simulation;

import dev.baton.session.Subscription;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import java.time.Duration;
import java.util.List;

/** What can befall one client process as a whole: its threads can stop, and its network can fail. */
final class Host {
    private final World world;
    private final String name;
    private long pausedUntil;
    private long clockError;
    private long muteUntil;
    private long deafUntil;
    private long refusedUntil;
    private long bitsPerSecond;
    private Runnable trap;

    Host(World world, String name) {
        this.world = world;
        this.name = name;
    }

    /** Runs the action on some thread of this process, so not while it is paused and never once it is dead. */
    Subscription after(long delay, Runnable action) {
        Wakeup wakeup = new Wakeup(action);
        wakeup.due = world.after(delay, wakeup);
        return wakeup;
    }

    /** Runs the action on another thread, which is now and then slow to start. */
    void soon(Runnable action) {
        after(world.chance(0.03) ? 4 * world.latency() : world.upTo(100 * World.MICROSECOND), action);
    }

    /** Sets its wall clock on, or back. */
    void moveClock(Duration by) {
        clockError += by.toMillis();
    }

    /** In milliseconds. */
    long clockError() {
        return clockError;
    }

    void pauseUntil(long time) {
        pausedUntil = Math.max(pausedUntil, time);
    }

    long pausedUntil() {
        return pausedUntil;
    }

    boolean isPaused() {
        return pausedUntil > world.now();
    }

    void kill() {
        pausedUntil = World.NEVER;
    }

    boolean isDead() {
        return pausedUntil == World.NEVER;
    }

    void holdRequestsUntil(long time) {
        muteUntil = Math.max(muteUntil, time);
    }

    void holdRepliesUntil(long time) {
        deafUntil = Math.max(deafUntil, time);
    }

    void refuseConnectionsUntil(long time) {
        refusedUntil = time;
    }

    /** Zero is no limit. */
    void limitBandwidth(long bitsPerSecond) {
        this.bitsPerSecond = bitsPerSecond;
    }

    /** How long a request, or the answer in a reply, takes up this host's link. */
    long timeToCarry(Object message) {
        return bitsPerSecond == 0 ? 0 : bytesOf(message) * Byte.SIZE * World.SECOND / bitsPerSecond;
    }

    private static long bytesOf(Object message) {
        long headers = 60;
        if (message instanceof Request.Write write) {
            return bytesOf(write.ops());
        } else if (message instanceof Request.GetMany many) {
            return bytesOf(many.paths());
        } else if (message instanceof Request.Children children) {
            return headers + bytesOf(children.names());
        } else if (message instanceof Result<?> result) {
            return bytesOf(result.answer());
        } else if (message instanceof List<?> parts) {
            return parts.stream().mapToLong(Host::bytesOf).sum();
        } else if (message instanceof Op op) {
            return headers + op.path().length() + op.data().length;
        } else if (message instanceof String name) {
            return (long) Integer.BYTES + name.length();
        }
        return headers + (message instanceof Request.Node node ? node.data().length : 0);
    }

    long muteUntil() {
        return muteUntil;
    }

    long deafUntil() {
        return Math.max(deafUntil, pausedUntil);
    }

    boolean isRefused() {
        return refusedUntil > world.now();
    }

    /** Runs the action as the next write that could change something leaves this host. */
    void onNextWrite(Runnable action) {
        trap = action;
    }

    void sent(Request<?> request) {
        if (trap != null
                && request instanceof Request.Write write
                && !write.ops().stream().allMatch(Op.Check.class::isInstance)) {
            Runnable sprung = trap;
            trap = null;
            sprung.run();
        }
    }

    @Override
    public String toString() {
        return name;
    }

    private final class Wakeup implements Runnable, Subscription {
        private final Runnable action;
        private Subscription due;

        Wakeup(Runnable action) {
            this.action = action;
        }

        @Override
        public void run() {
            if (!isPaused()) {
                action.run();
            } else if (!isDead()) {
                // After a pause, threads wake in any order.
                due = world.at(pausedUntil + (world.chance(0.5) ? 0 : world.upTo(World.MILLISECOND)), this);
            }
        }

        @Override
        public void close() {
            due.close();
        }
    }
}
