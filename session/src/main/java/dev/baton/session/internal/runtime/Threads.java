package dev.baton.session.internal.runtime;

import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;

/** Names Baton's threads. All are daemons. */
public final class Threads {
    private static final AtomicInteger COUNT = new AtomicInteger();

    private Threads() {}

    public static ThreadFactory named(String job) {
        return task -> {
            Thread thread = new Thread(task, "baton-" + job + "-" + COUNT.incrementAndGet());
            thread.setDaemon(true);
            return thread;
        };
    }
}
