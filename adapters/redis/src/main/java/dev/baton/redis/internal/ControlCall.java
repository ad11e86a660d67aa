package dev.baton.redis.internal;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.baton.session.internal.runtime.Futures;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;

/** The steps of one control call. Each is repeated after a transient failure, and none starts once the caller has given up. */
final class ControlCall {
    /** Names the receipts by which its steps know that they have been done. */
    final String name;

    private final QueueOpener opener;
    private final CompletableFuture<?> result;

    private ControlCall(String name, QueueOpener opener, CompletableFuture<?> result) {
        this.name = name;
        this.opener = opener;
        this.result = result;
    }

    /** On the loop. */
    static <R> CompletableFuture<R> start(
            String name, QueueOpener opener, Function<ControlCall, CompletableFuture<R>> steps) {
        CompletableFuture<R> result = new CompletableFuture<>();
        Futures.onDone(
                steps.apply(new ControlCall(name, opener, result)), result::complete, result::completeExceptionally);
        return result;
    }

    <R> CompletableFuture<R> step(Supplier<CompletableFuture<R>> oneTry) {
        return opener.retrying(
                () -> result.isDone() ? CompletableFuture.failedFuture(new CancellationException()) : oneTry.get());
    }

    CompletableFuture<ScriptReply> run(Partition partition, Script script, Object... arguments) {
        return step(() -> partition.runWithReceipt(script, name, List.of(arguments)));
    }

    /** Takes one partition after another, each with what those before it gave. */
    <R> CompletableFuture<R> fold(R start, BiFunction<R, Partition, CompletableFuture<R>> next) {
        return step(opener::tryFind).thenCompose(partitions -> {
            CompletableFuture<R> chain = completedFuture(start);
            for (Partition partition : partitions) {
                chain = chain.thenCompose(soFar -> next.apply(soFar, partition));
            }
            return chain;
        });
    }

    /** Asks all partitions at once. One that says yes settles it, even if another is down. */
    CompletableFuture<Boolean> any(Function<Partition, CompletableFuture<Boolean>> ask) {
        return step(opener::tryFind).thenCompose(partitions -> {
            CompletableFuture<Boolean> answer = new CompletableFuture<>();
            List<CompletableFuture<Boolean>> each = partitions.stream()
                    .map(partition -> ask.apply(partition).thenApply(yes -> yes && answer.complete(true)))
                    .toList();
            Futures.onDone(Futures.allOf(each), none -> answer.complete(false), answer::completeExceptionally);
            return answer;
        });
    }
}
