package dev.baton.redis.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.queues.internal.Settings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One stream and the keys beside it, all in one slot. Used on the loop. */
final class Partition {
    /** How long Redis remembers that a put or a purge was done. A put is not repeated after half of it. */
    static final Duration RECEIPT_LIFE = Duration.ofHours(1);

    private static final Logger LOG = LoggerFactory.getLogger(Partition.class);

    private final ScriptRunner scripts;
    private final Supplier<CompletableFuture<Void>> confirmSettings;
    private final String prefix;
    private final String stream;
    private final byte[][] keys;
    private final List<Object> commonArguments;
    private boolean seen;

    Partition(
            ScriptRunner scripts,
            Keys names,
            Settings settings,
            int index,
            Supplier<CompletableFuture<Void>> confirmSettings) {
        int count = settings.storedPartitions();
        int capacity = settings.capacity().orElse(0);
        List<String> own = names.ofPartition(index, count);
        this.scripts = scripts;
        this.confirmSettings = confirmSettings;
        this.prefix = names.prefix(index, count);
        this.stream = own.get(0);
        this.keys = encode(own);
        this.commonArguments = List.of(
                settings.isOrdered() ? 1 : 0,
                capacity / count + (index < capacity % count ? 1 : 0),
                settings.deadLetterRetention().orElse(Duration.ZERO).toMillis());
    }

    /** Bytes stay as they are, and all else becomes its text. */
    static byte[][] encode(List<?> values) {
        byte[][] encoded = new byte[values.size()][];
        Arrays.setAll(
                encoded,
                i -> values.get(i) instanceof byte[] bytes
                        ? bytes
                        : values.get(i).toString().getBytes(UTF_8));
        return encoded;
    }

    /** One try. */
    CompletableFuture<ScriptReply> run(Script script, List<?> arguments) {
        return run(script, keys, arguments);
    }

    /** One try at a script that notes what it did under this name. */
    CompletableFuture<ScriptReply> runWithReceipt(Script script, String receipt, List<?> arguments) {
        byte[][] all = Arrays.copyOf(keys, keys.length + 1);
        all[keys.length] = (prefix + "receipt-" + receipt).getBytes(UTF_8);
        return run(script, all, arguments);
    }

    private CompletableFuture<ScriptReply> run(Script script, byte[][] allKeys, List<?> arguments) {
        List<Object> all = new ArrayList<>(commonArguments);
        all.addAll(arguments);
        byte[][] encoded = encode(all);
        boolean existed = seen;
        return scripts.run(script, allKeys, encoded)
                .exceptionallyCompose(error -> lacksStream(error)
                        ? create(existed).thenCompose(made -> scripts.run(script, allKeys, encoded))
                        : CompletableFuture.failedFuture(error))
                .thenApply(reply -> {
                    seen = true;
                    return reply;
                });
    }

    private static boolean lacksStream(@Nullable Throwable error) {
        return error != null && (RedisErrors.code(error).equals("NOSTREAM") || lacksStream(error.getCause()));
    }

    private CompletableFuture<ScriptReply> create(boolean existed) {
        if (existed && seen) {
            seen = false;
            LOG.error(
                    "{} is gone, with any items that it held: it was deleted or evicted, or Redis lost its data",
                    stream);
        }
        return confirmSettings
                .get()
                .thenCompose(same -> scripts.run(Script.CREATE, new byte[][] {keys[0]}, new byte[0][]));
    }

    /** The stream's key. */
    @Override
    public String toString() {
        return stream;
    }
}
