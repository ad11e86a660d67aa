package dev.baton.redis.internal;

import static java.util.Objects.requireNonNull;

import dev.baton.queues.internal.KnownSettings;
import dev.baton.queues.internal.QueueOptions;
import dev.baton.queues.internal.Settings;
import dev.baton.session.ClosedException;
import dev.baton.session.IncompatibleException;
import dev.baton.session.InvalidInputException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds or creates one queue's settings, follows them, and makes its partitions as they are first used. Used on the loop.
 *
 * <p>An instance that finds the settings gone stores them again, since Redis may have lost its data. If the queue was deleted
 * on purpose, only an instance's first use or a put does so.
 */
final class QueueOpener {
    private static final Logger LOG = LoggerFactory.getLogger(QueueOpener.class);

    /** The first word of the answer of settings.lua. */
    private enum Standing {
        FOUND,
        MADE,
        MISSING,
        DELETING,
        DELETED
    }

    final Keys keys;

    private final ScriptRunner scripts;
    private final QueueOptions options;
    private final KnownSettings known;
    private List<Partition> partitions = List.of();
    private @Nullable CompletableFuture<List<Partition>> opening;
    private boolean closed;

    QueueOpener(ScriptRunner scripts, QueueOptions options) {
        this.scripts = scripts;
        this.options = options;
        this.keys = new Keys(options.path());
        this.known = new KnownSettings(options);
    }

    /** As they were last read. Only once the queue is open. Thread-safe. */
    Settings settings() {
        return requireNonNull(known.latest());
    }

    /** Retries after transient failures. After a refusal, the next call asks again. */
    CompletableFuture<List<Partition>> open() {
        if (opening == null || opening.isCompletedExceptionally()) {
            opening = retrying(this::tryOpen);
        }
        return opening;
    }

    /** One try, unless the queue is open. */
    CompletableFuture<List<Partition>> tryOpen() {
        if (!partitions.isEmpty()) {
            return CompletableFuture.completedFuture(partitions);
        }
        return readSettings(false).thenApply(this::partitionsOf);
    }

    /** As {@link #tryOpen}, for a call that has no reason to create the queue. One that is not there has no partitions. */
    CompletableFuture<List<Partition>> tryFind() {
        if (known.latest() != null || options.mustExist()) {
            return tryOpen();
        }
        return run(Script.SETTINGS, List.of(0)).thenApply(reply -> {
            Standing standing = Standing.valueOf(reply.text(0));
            return standing == Standing.MISSING || standing == Standing.DELETED
                    ? List.of()
                    : partitionsOf(adopt(reply, true));
        });
    }

    private List<Partition> partitionsOf(Settings settings) {
        if (partitions.isEmpty()) {
            partitions = IntStream.range(0, settings.partitions().orElse(1))
                    .mapToObj(index -> new Partition(scripts, this, index))
                    .toList();
        }
        return partitions;
    }

    /** Repeats the call after each transient failure, until the queue is closed. */
    <R> CompletableFuture<R> retrying(Supplier<CompletableFuture<R>> call) {
        String why = "The queue at " + options.path() + " has been closed";
        return scripts.retrying(() -> closed ? CompletableFuture.failedFuture(new ClosedException(why)) : call.get());
    }

    /** One try. Unless it is for a put or the first use, it does not make a deleted queue again. */
    CompletableFuture<Settings> readSettings(boolean forPut) {
        return readRecord(forPut).thenApply(record -> settings());
    }

    /** As {@link #readSettings}, and gives them as they are stored. */
    CompletableFuture<byte[]> readRecord(boolean forPut) {
        boolean first = known.latest() == null;
        List<Object> arguments = new ArrayList<>(List.of(forPut || first ? 1 : 0));
        try {
            if (!options.mustExist()) {
                arguments.add(known.forNewQueue().toRecord());
                checked(known.forNewQueue());
            }
        } catch (InvalidInputException e) {
            return CompletableFuture.failedFuture(e);
        }
        return run(Script.SETTINGS, arguments).thenApply(reply -> {
            adopt(reply, first);
            return reply.bytes(1);
        });
    }

    private Settings adopt(ScriptReply reply, boolean first) {
        Standing standing = Standing.valueOf(reply.text(0));
        String path = options.path();
        if (standing == Standing.DELETING) {
            throw new IncompatibleException(
                    "The queue at " + path + " is being deleted; if that was cut short, delete it again");
        } else if (standing == Standing.DELETED && !first) {
            throw new IncompatibleException("The queue at " + path + " has been deleted");
        } else if (standing == Standing.DELETED || standing == Standing.MISSING) {
            throw new InvalidInputException("There is no work queue at " + path);
        } else if (standing == Standing.MADE && !first) {
            LOG.warn("The queue at {} was gone, and has been made again with {}", path, settings());
        }
        return checked(known.adopt(reply.bytes(1)));
    }

    /** One try at a script on the keys of the whole queue. */
    CompletableFuture<ScriptReply> run(Script script, List<?> arguments) {
        return scripts.run(script, Partition.encode(keys.ofQueue()), Partition.encode(arguments));
    }

    static Settings checked(Settings settings) {
        int count = settings.partitions().orElse(1);
        if (settings.capacity().orElse(count) < count) {
            throw new InvalidInputException("On Redis each partition has a share of the capacity, so a capacity of "
                    + settings.capacity().orElseThrow() + " is too small for " + count + " partitions");
        }
        return settings;
    }

    void close() {
        closed = true;
    }
}
