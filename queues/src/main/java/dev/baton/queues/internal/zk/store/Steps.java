package dev.baton.queues.internal.zk.store;

import dev.baton.session.BatonException;
import dev.baton.session.internal.runtime.Futures;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.ToLongFunction;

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

    /** Runs the step on one input after another, until one gives true. Gives whether any did. */
    public static <A> CompletableFuture<Boolean> until(List<A> inputs, Function<A, CompletableFuture<Boolean>> step) {
        CompletableFuture<Boolean> chain = done(false);
        for (A input : inputs) {
            chain = chain.thenCompose(over -> over ? done(true) : step.apply(input));
        }
        return chain;
    }

    /** Views of the list, in order, each of at most that length. */
    public static <A> List<List<A>> inParts(List<A> all, int length) {
        List<List<A>> parts = new ArrayList<>();
        for (int from = 0; from < all.size(); from += length) {
            parts.add(all.subList(from, Math.min(all.size(), from + length)));
        }
        return parts;
    }

    /** Views of the list, in order. Each weighs at most the limit, unless it has only one element. */
    public static <A> List<List<A>> inParts(List<A> all, ToLongFunction<A> weight, long limit) {
        List<List<A>> parts = new ArrayList<>();
        int from = 0;
        while (from < all.size()) {
            int to = from + 1;
            long total = weight.applyAsLong(all.get(from));
            for (; to < all.size(); to++) {
                total += weight.applyAsLong(all.get(to));
                if (total > limit) {
                    break;
                }
            }
            parts.add(all.subList(from, to));
            from = to;
        }
        return parts;
    }

    public static BatonException typed(Throwable error) {
        return error instanceof BatonException known
                ? known
                : new BatonException("A queue step failed: " + error, error);
    }
}
