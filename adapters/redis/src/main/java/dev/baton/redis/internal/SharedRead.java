package dev.baton.redis.internal;

import dev.baton.session.internal.runtime.Futures;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A read of which one is under way at a time. Callers that come during it share the next, so each gets a fresh answer, and those
 * that give up in an outage leave nothing behind. Used on the loop.
 */
final class SharedRead<R> {
    private final Supplier<CompletableFuture<R>> read;
    private CompletableFuture<?> last = CompletableFuture.completedFuture(null);
    private @Nullable CompletableFuture<R> next;

    SharedRead(Supplier<CompletableFuture<R>> read) {
        this.read = read;
    }

    CompletableFuture<R> next() {
        if (next != null) {
            return next;
        }
        CompletableFuture<R> result = new CompletableFuture<>();
        CompletableFuture<?> earlier = last;
        next = result;
        last = result;
        Futures.onDone(earlier, () -> {
            next = null;
            Futures.onDone(read.get(), result::complete, result::completeExceptionally);
        });
        return result;
    }
}
