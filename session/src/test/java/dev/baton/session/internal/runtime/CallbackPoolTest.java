package dev.baton.session.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class CallbackPoolTest {
    @Test
    void noTaskWaitsForAnother() throws InterruptedException {
        CallbackPool pool = new CallbackPool(null);
        CountDownLatch running = new CountDownLatch(100);
        CompletableFuture<Void> end = new CompletableFuture<>();
        for (int i = 0; i < 100; i++) {
            pool.execute(() -> {
                running.countDown();
                end.join();
            });
        }
        assertThat(running.await(30, TimeUnit.SECONDS)).isTrue();
        end.complete(null);
        pool.close();
    }

    @Test
    void anInterruptIsNotPassedOnToTheNextTask() throws InterruptedException {
        CallbackPool pool = new CallbackPool(null);
        CountDownLatch done = new CountDownLatch(5_000);
        AtomicInteger interrupted = new AtomicInteger();
        for (int i = 0; i < 5_000; i++) {
            pool.execute(() -> {
                interrupted.addAndGet(Thread.currentThread().isInterrupted() ? 1 : 0);
                Thread.currentThread().interrupt();
                done.countDown();
            });
        }
        assertThat(done.await(30, TimeUnit.SECONDS)).isTrue();
        assertThat(interrupted).hasValue(0);
        pool.close();
    }
}
