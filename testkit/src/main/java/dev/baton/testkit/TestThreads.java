package dev.baton.testkit;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Starting and waiting. Waits are bounded and outlast an interrupt, so that a timed-out test still cleans up. */
final class TestThreads {
    static final Duration PATIENCE = Duration.ofSeconds(60);

    private TestThreads() {}

    static Thread start(String name, Runnable work) {
        Thread thread = new Thread(work, "baton-testkit-" + name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void await(String what, BooleanSupplier condition) {
        awaitValue(what, () -> condition.getAsBoolean() ? Optional.of(true) : Optional.<Boolean>empty());
    }

    static <T> T awaitValue(String what, Supplier<Optional<T>> probe) {
        long start = System.nanoTime();
        boolean interrupted = false;
        try {
            while (System.nanoTime() - start < PATIENCE.toNanos()) {
                interrupted |= Thread.interrupted();
                Optional<T> value = probe.get();
                if (value.isPresent()) {
                    return value.get();
                }
                LockSupport.parkNanos(5_000_000);
            }
            throw new IllegalStateException("Waited " + PATIENCE.toSeconds() + " s for " + what);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
