package dev.baton.integration.simulation;

import dev.baton.session.Subscription;
import dev.baton.session.internal.runtime.Loop;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicBoolean;

/** One process's loop. Its clock starts anywhere, even just short of overflowing, and runs up to 3% fast or slow. */
final class VirtualLoop implements Loop {
    private final World world;
    private final Host host;
    private final Deque<Runnable> events = new ArrayDeque<>();
    private final Deque<Runnable> urgentEvents = new ArrayDeque<>();
    private final long origin;
    private final double rate;
    private final double contention;
    private boolean running;
    private boolean handedOff;

    VirtualLoop(World world, Host host) {
        this.world = world;
        this.host = host;
        this.origin = world.chance(0.2)
                ? Long.MAX_VALUE - world.upTo(30 * World.SECOND)
                : world.random().nextLong();
        this.rate = 1 + world.between(-3, 3) / 100.0;
        this.contention = world.chance(0.5) ? 0 : 0.15;
    }

    @Override
    public long now() {
        return origin + (long) (world.now() * rate);
    }

    @Override
    public long wallMillis() {
        return world.wallMillis() + host.clockError();
    }

    /** Like the real loop, it runs the event on the caller's thread unless another thread has it. */
    @Override
    public void execute(Runnable event) {
        add(events, event);
    }

    @Override
    public void executeFirst(Runnable event) {
        add(urgentEvents, event);
    }

    private void add(Deque<Runnable> queue, Runnable event) {
        queue.add(event);
        if (running || handedOff) {
            return;
        }
        if (host.isPaused() || world.chance(contention)) {
            handedOff = true;
            host.soon(this::drain);
        } else {
            drain();
        }
    }

    @Override
    public Subscription schedule(long delayNanos, Runnable event) {
        AtomicBoolean wanted = new AtomicBoolean(true);
        long delay = (long) (Math.min(delayNanos, World.NEVER) / rate) + World.MICROSECOND;
        Subscription timer = host.after(
                delay,
                () -> execute(() -> {
                    if (wanted.get()) {
                        event.run();
                    }
                }));
        return () -> {
            wanted.set(false);
            timer.close();
        };
    }

    /** Users' code calls this first. */
    void requireOffLoop(String what) {
        if (running) {
            world.violation("isolation", what + " ran on the loop of " + host);
        }
    }

    private void drain() {
        handedOff = false;
        running = true;
        for (int done = 0; !(events.isEmpty() && urgentEvents.isEmpty()) && world.isSound(); done++) {
            if (done == 100_000) {
                world.violation("progress", "The loop of " + host + " never comes to rest");
            }
            try {
                (urgentEvents.isEmpty() ? events : urgentEvents).remove().run();
            } catch (RuntimeException | Error e) {
                world.violation("bug", "An event of " + host + " threw " + LogWatch.stackOf(e));
            }
        }
        running = false;
    }
}
