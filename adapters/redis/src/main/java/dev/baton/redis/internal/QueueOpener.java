package dev.baton.redis.internal;

import dev.baton.queues.internal.KnownSettings;
import dev.baton.queues.internal.QueueOptions;
import dev.baton.queues.internal.Settings;
import dev.baton.session.ClosedException;
import dev.baton.session.IncompatibleException;
import dev.baton.session.InvalidInputException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds or creates one queue's settings, and makes its partitions as they are first used. Used on the loop. */
final class QueueOpener {
    /** A queue whose settings are known. */
    record OpenQueue(Settings settings, List<Partition> partitions) {}

    private final ScriptRunner scripts;
    private final QueueOptions options;
    private final Keys keys;
    private final KnownSettings known;
    private @Nullable CompletableFuture<OpenQueue> queue;
    private boolean closed;

    QueueOpener(ScriptRunner scripts, QueueOptions options) {
        this.scripts = scripts;
        this.options = options;
        this.known = new KnownSettings(options);
        this.keys = new Keys(options.path());
    }

    /** Retries after transient failures. After a refusal, the next call asks again. */
    CompletableFuture<OpenQueue> open() {
        if (queue == null || queue.isCompletedExceptionally()) {
            queue = retrying(() -> CompletableFuture.completedFuture(options)
                            .thenCompose(given -> settings(given.mustExist() ? null : checked(known.forNewQueue()))))
                    .thenApply(this::withPartitions);
        }
        return queue;
    }

    /** Repeats the call after each transient failure, until the queue is closed. */
    <R> CompletableFuture<R> retrying(Supplier<CompletableFuture<R>> call) {
        String why = "The queue at " + options.path() + " has been closed";
        return scripts.retrying(() -> closed ? CompletableFuture.failedFuture(new ClosedException(why)) : call.get());
    }

    private static Settings checked(Settings settings) {
        if (settings.capacity().orElse(Integer.MAX_VALUE) < settings.storedPartitions()) {
            throw new InvalidInputException("On Redis each partition has a share of the capacity, so a capacity of "
                    + settings.capacity().orElseThrow() + " is too small for " + settings.storedPartitions()
                    + " partitions");
        }
        return settings;
    }

    private CompletableFuture<Settings> settings(@Nullable Settings ifAbsent) {
        byte[][] arguments = ifAbsent == null ? new byte[0][] : new byte[][] {ifAbsent.toRecord()};
        return scripts.run(Script.SETTINGS, Partition.encode(List.of(keys.settings())), arguments)
                .thenApply(reply -> reply.isEmpty() ? this.known.forNewQueue() : checked(known.adopt(reply.bytes(0))));
    }

    private OpenQueue withPartitions(Settings settings) {
        return new OpenQueue(
                settings,
                IntStream.range(0, settings.storedPartitions())
                        .mapToObj(index -> new Partition(scripts, keys, settings, index, () -> confirm(settings)))
                        .toList());
    }

    /** Before a stream is made: the queue may have been lost, or deleted and made again, since it was opened. */
    private CompletableFuture<Void> confirm(Settings known) {
        return settings(options.mustExist() ? null : known).thenAccept(stored -> {
            if (!Arrays.equals(stored.toRecord(), known.toRecord())) {
                throw new IncompatibleException(
                        "The queue at " + options.path() + " has been made again with other settings: " + stored);
            }
        });
    }

    void close() {
        closed = true;
    }
}
