package dev.baton.integration.simulation;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.LongSupplier;

/** Carries messages one way and in order, as a socket or a thread's queue does. */
final class Channel {
    private record Message(long due, Runnable arrival) {}

    private final World world;
    private final LongSupplier blockedUntil;
    private final Deque<Message> messages = new ArrayDeque<>(4);
    private final Runnable pump = this::pump;
    private long stalledUntil;
    private long busyUntil;
    private boolean pumping;
    private boolean closed;

    /** Nothing arrives before the time that the supplier gives. */
    Channel(World world, LongSupplier blockedUntil) {
        this.world = world;
        this.blockedUntil = blockedUntil;
    }

    /** Over the network. */
    void send(Runnable arrival) {
        send(0, arrival);
    }

    /** Over a network that the message takes up for so long, after those before it. */
    void send(long timeToCarry, Runnable arrival) {
        busyUntil = Math.max(busyUntil, world.now()) + timeToCarry;
        add(busyUntil + world.latency(), arrival);
    }

    /** Within a process: at once, unless something is in the way. */
    void pass(Runnable arrival) {
        if (!pumping && !closed && opensAt() <= world.now()) {
            arrival.run();
        } else {
            add(world.now(), arrival);
        }
    }

    void stallUntil(long time) {
        stalledUntil = Math.max(stalledUntil, time);
    }

    /** Loses some of the newest messages on their way, or all, or none. */
    void loseTail() {
        for (int lost = world.between(0, messages.size()); lost > 0; lost--) {
            messages.removeLast();
        }
    }

    void close() {
        closed = true;
        messages.clear();
    }

    private void add(long due, Runnable arrival) {
        if (closed) {
            return;
        }
        messages.add(new Message(due, arrival));
        if (!pumping) {
            pumping = true;
            world.at(due, pump);
        }
    }

    private long opensAt() {
        return Math.max(stalledUntil, blockedUntil.getAsLong());
    }

    private void pump() {
        if (!messages.isEmpty() && opensAt() <= world.now()) {
            messages.remove().arrival().run();
        }
        pumping = !messages.isEmpty();
        if (pumping) {
            world.at(Math.max(messages.element().due(), opensAt()), pump);
        }
    }
}
