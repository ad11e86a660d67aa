package dev.baton.queues.internal;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.queues.PutOptions;
import dev.baton.session.LimitExceededException;
import dev.baton.session.internal.client.Admission;
import dev.baton.session.internal.runtime.CallbackPool;
import dev.baton.session.internal.runtime.SerialLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class OutboxTest {
    private final SerialLoop loop = new SerialLoop();
    private final CallbackPool callbacks = new CallbackPool(null);
    private final Outbox outbox = new Outbox(runtime(callbacks), "/q", () -> {}, n -> {}, () -> {});

    @AfterEach
    void closeHost() {
        loop.close();
        callbacks.close();
    }

    @Test
    void stageThatBlocksDoesNotHoldUpTheRestOfItsBatch() throws Exception {
        CompletableFuture<String> first = putAsync();
        CompletableFuture<String> second = putAsync();
        CompletableFuture<String> afterBoth = first.thenApply(id -> second.join());

        outbox.stored(take());
        assertThat(afterBoth.get(30, SECONDS)).isEqualTo(second.join());
    }

    @Test
    void cancelledPutIsNotSentWhileItsStagesRun() {
        CompletableFuture<String> put = putAsync();
        CompletableFuture<List<Put>> sentMeanwhile = put.handle((id, error) -> take());

        put.cancel(false);
        assertThat(sentMeanwhile.join()).isEmpty();
    }

    @Test
    void cancelledPutIsNotSentAgainAfterARefusal() {
        CompletableFuture<String> put = putAsync();
        List<Put> refused = take();
        put.cancel(false);
        outbox.putBack(refused);

        assertThat(take()).isEmpty();
        assertThat(outbox.rest()).isTrue();
    }

    @Test
    void storedPutsStayCountedUntilASlowExecutorHasCompletedThem() {
        List<Runnable> held = new ArrayList<>();
        Outbox slow = new Outbox(runtime(held::add), "/q", () -> {}, n -> {}, () -> {});
        Runnable putAMebibyte = () -> {
            slow.addAsync(Put.of(new byte[1 << 20], PutOptions.NONE, 0, true));
            slow.stored(slow.take(1, Long.MAX_VALUE, 0));
        };
        IntStream.range(0, 32).forEach(n -> putAMebibyte.run());

        assertThatThrownBy(putAMebibyte::run).isInstanceOf(LimitExceededException.class);
        held.forEach(Runnable::run);
        putAMebibyte.run();
    }

    private CompletableFuture<String> putAsync() {
        Put put = Put.of(new byte[1], PutOptions.NONE, 0, true);
        outbox.addAsync(put);
        return put.result();
    }

    private List<Put> take() {
        return outbox.take(10, Long.MAX_VALUE, 0);
    }

    private QueueRuntime runtime(Executor executor) {
        return new QueueRuntime(loop, executor, new Random(1), null, new Admission(executor));
    }
}
