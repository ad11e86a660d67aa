package dev.baton.session.internal.runtime;

import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;

/** Makes Baton's threads. All are daemons, and none takes anything over from the thread that happens to start it. */
public final class Threads {
    private static final AtomicInteger COUNT = new AtomicInteger();

    private Threads() {}

    /** The threads get the context class loader that is current now. */
    @SuppressWarnings("ThreadPriorityCheck") // It would be inherited otherwise.
    public static ThreadFactory named(String job) {
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        return task -> {
            Thread thread = new Thread(null, task, "baton-" + job + "-" + COUNT.incrementAndGet(), 0, false);
            thread.setContextClassLoader(loader);
            thread.setPriority(Thread.NORM_PRIORITY);
            thread.setDaemon(true);
            return thread;
        };
    }
}
