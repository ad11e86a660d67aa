package dev.baton.redis.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.queues.internal.Settings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A stream for each level of priority and the keys beside them, all in one slot. Used on the loop.
 *
 * <p>Every script gets the settings as arguments, and the partition's revision at which they were read. A change of settings
 * moves that revision, and Redis then refuses the scripts until the settings have been read again.
 */
final class Partition {
    /** How long Redis remembers that a put or a purge was done. A put is not repeated after half of it. */
    static final Duration RECEIPT_LIFE = Duration.ofHours(1);

    private static final Logger LOG = LoggerFactory.getLogger(Partition.class);
    /** A new partition refuses a script once for its streams and once for its revision. */
    private static final int TRIES = 3;

    private final ScriptRunner scripts;
    private final QueueOpener opener;
    private final int index;
    private final int count;
    private final String prefix;
    private final byte[][] keys;
    private String revision = "0";
    private boolean seen;

    Partition(ScriptRunner scripts, QueueOpener opener, int index) {
        this.scripts = scripts;
        this.opener = opener;
        this.index = index;
        this.count = opener.settings().partitions().orElse(1);
        this.prefix = opener.keys.prefix(index, count);
        this.keys =
                encode(opener.keys.forScripts(index, count, opener.settings().priorities()));
    }

    /** As they were last read. Thread-safe. */
    Settings settings() {
        return opener.settings();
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
        return run(script, keys, arguments, TRIES);
    }

    /** One try at a script that notes what it did under this name. */
    CompletableFuture<ScriptReply> runWithReceipt(Script script, String receipt, List<?> arguments) {
        byte[][] all = Arrays.copyOf(keys, keys.length + 1);
        all[keys.length] = receiptKey(receipt);
        return run(script, all, arguments, TRIES);
    }

    byte[] receiptKey(String receipt) {
        return (prefix + "receipt-" + receipt).getBytes(UTF_8);
    }

    private CompletableFuture<ScriptReply> run(Script script, byte[][] allKeys, List<?> arguments, int triesLeft) {
        boolean existed = seen;
        return scripts.run(script, allKeys, encode(withSettings(arguments)))
                .thenApply(reply -> {
                    seen = true;
                    return reply;
                })
                .exceptionallyCompose(error -> {
                    if (!(error.getCause() instanceof NotPrepared refusal)) {
                        return CompletableFuture.failedFuture(error);
                    } else if (triesLeft == 1) {
                        return CompletableFuture.failedFuture(new TransientFailure(this + " keeps changing"));
                    }
                    return opener.readSettings(script == Script.PUT)
                            .thenCompose(settings -> prepare(refusal, existed))
                            .thenCompose(done -> run(script, allKeys, arguments, triesLeft - 1));
                });
    }

    private List<Object> withSettings(List<?> arguments) {
        Settings settings = settings();
        List<Object> all = new ArrayList<>(arguments.size() + 7);
        Collections.addAll(
                all,
                settings.isOrdered() ? 1 : 0,
                shareOf(settings.capacity().orElse(0)),
                settings.deadLetterRetention().orElse(Duration.ZERO).toMillis(),
                settings.priorities(),
                settings.deduplicationWindow().orElse(Duration.ZERO).toMillis(),
                Math.max(1, shareOf(settings.deduplicationLimit())),
                revision);
        all.addAll(arguments);
        return all;
    }

    private int shareOf(int total) {
        return total / count + (index < total % count ? 1 : 0);
    }

    /** The settings have been read since the refusal, so they are at least as new as its revision. */
    private CompletableFuture<?> prepare(NotPrepared refusal, boolean existed) {
        if (refusal.revision != null) {
            revision = refusal.revision;
            return CompletableFuture.completedFuture(true);
        }
        if (existed && seen) {
            seen = false;
            LOG.error(
                    "{} is gone, with any items that it held: it was deleted or evicted, or Redis lost its data", this);
        }
        Settings settings = settings();
        boolean plain =
                settings.priorities() == 1 && settings.deduplicationWindow().isEmpty();
        return scripts.run(
                Script.CREATE,
                encode(opener.keys.forCreating(index, count, settings.priorities())),
                encode(plain ? List.of() : List.of(1)));
    }

    /** The stream's key. */
    @Override
    public String toString() {
        return prefix + "items";
    }
}
