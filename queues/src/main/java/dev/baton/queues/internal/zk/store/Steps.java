package dev.baton.queues.internal.zk.store;

import dev.baton.session.BatonException;
import dev.baton.session.internal.runtime.Futures;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Ways to combine the steps of a protocol, each of which is a future that completes on the loop. */
public final class Steps {
    private Steps() {}

    public static <T> CompletableFuture<T> done(T value) {
        return CompletableFuture.completedFuture(value);
    }

    /** Runs the step on all inputs at once. */
    public static <A, B> CompletableFuture<List<B>> atOnce(List<A> inputs, Function<A, CompletableFuture<B>> step) {
        List<CompletableFuture<B>> steps = inputs.stream().map(step).toList();
        return Futures.allOf(steps)
                .thenApply(none -> steps.stream().map(CompletableFuture::join).toList());
    }

    /** Runs the step on one input after another. */
    public static <A> CompletableFuture<Boolean> oneByOne(List<A> inputs, Function<A, CompletableFuture<?>> step) {
        CompletableFuture<Boolean> chain = done(true);
        for (A input : inputs) {
            chain = chain.thenCompose(before -> step.apply(input).thenApply(result -> true));
        }
        return chain;
    }

    public static BatonException typed(Throwable error) {
        return error instanceof BatonException known
                ? known
                : new BatonException("A queue step failed: " + error, error);
    }
}
