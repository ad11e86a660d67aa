package dev.baton.benchmarks;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Threads that each repeat one operation until they are stopped, or until one of them fails. */
final class Loops {
    private final LongAdder completed = new LongAdder();
    private final CountDownLatch firstPass;
    private final CountDownLatch ended;
    private volatile boolean stopped;
    private volatile @Nullable Throwable failure;

    private Loops(int threads) {
        firstPass = new CountDownLatch(threads);
        ended = new CountDownLatch(threads);
    }

    static Loops start(List<Round.Operation> operations) {
        Loops loops = new Loops(operations.size());
        for (Round.Operation operation : operations) {
            Thread thread = new Thread(() -> loops.repeat(operation), "loop");
            thread.setDaemon(true);
            thread.start();
        }
        return loops;
    }

    void awaitFirstPass() throws InterruptedException, TimeoutException {
        await(firstPass);
    }

    long countFor(Duration window) throws InterruptedException {
        long before = completed.sum();
        TimeUnit.NANOSECONDS.sleep(window.toNanos());
        return completed.sum() - before;
    }

    /** Waits for the operations under way, and throws if any has failed. */
    void stop() throws InterruptedException, TimeoutException, ExecutionException {
        stopped = true;
        await(ended);
        if (failure != null) {
            throw new ExecutionException(failure);
        }
    }

    private void repeat(Round.Operation operation) {
        try {
            try {
                operation.run();
            } finally {
                firstPass.countDown();
            }
            while (!stopped) {
                operation.run();
                completed.increment();
            }
        } catch (Throwable e) {
            failure = e;
            stopped = true;
        } finally {
            ended.countDown();
        }
    }

    private void await(CountDownLatch threads) throws InterruptedException, TimeoutException {
        if (!threads.await(Round.TIMEOUT.toNanos(), TimeUnit.NANOSECONDS)) {
            TimeoutException stuck = new TimeoutException(threads.getCount() + " threads are stuck");
            stuck.initCause(failure);
            throw stuck;
        }
    }
}
