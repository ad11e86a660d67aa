package dev.baton.redis.internal;

import static java.util.Objects.requireNonNull;

import dev.baton.queues.internal.Outbox;
import dev.baton.queues.internal.Put;
import dev.baton.session.BatonException;
import dev.baton.session.ClosedException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Retry;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The puts that one call of {@code put.lua} stores in one partition. A request is under way until it is settled, with
 * either an answer or an error. After a transient failure it is sent again.
 *
 * <p>Invariant: its puts are stored at most once, and never ahead of the producer's earlier ones. Requests are numbered, and
 * Redis keeps the last number in the producer's receipt, so it knows a repeat. A request also names the one before it while
 * that is unanswered, and Redis turns it away until that one has arrived. Used on the loop.
 */
final class PutRequest {
    /** Why a put was not stored. */
    sealed interface NotStored {
        enum Because implements NotStored {
            NO_ROOM,
            SOURCE_GONE,
            TOO_MANY_IDS,
            FAILED
        }

        record Repeats(String firstId) implements NotStored {}
    }

    /** Completes normally once the request has an answer or an error. */
    final CompletableFuture<Void> settled = new CompletableFuture<>();

    private final StoreContext store;
    private final PutTarget target;
    private final List<Put> puts;
    private final long number;
    private final long startedAt;
    private final Retry retry;
    private @Nullable PutRequest previous;
    private @Nullable ScriptReply answer;
    private @Nullable BatonException error;
    private boolean reachedMaster;

    PutRequest(StoreContext store, PutTarget target, List<Put> puts) {
        this.store = store;
        this.target = target;
        this.puts = puts;
        this.retry = store.scripts.newRetry();
        this.number = ++target.lastNumber;
        this.startedAt = store.loop.now();
        this.previous = target.last;
        target.last = this;
    }

    /** Asks only whether the partition answers, how much room it has, and by what policy Redis evicts keys. */
    static CompletableFuture<ScriptReply> probe(PutTarget target) {
        return target.partition.run(Script.PUT, List.of(0, 0, 0, ""));
    }

    void send() {
        if (settled.isDone()) {
            return;
        }
        if (store.loop.now() - startedAt > Partition.RECEIPT_LIFE.toNanos() / 2) {
            fail(new BatonException("Redis stayed unavailable: " + store.scripts.lastFailure()));
            return;
        }
        Futures.onDone(
                target.partition
                        .runWithReceipt(Script.PUT, target.producer, arguments())
                        .thenCompose(this::awaitReplicas),
                this::answered,
                failure -> {
                    if (failure instanceof TransientFailure) {
                        store.scripts.retryLater(retry, this::resend);
                    } else if (failure instanceof ClosedException closed) {
                        abandon(closed);
                    } else {
                        fail(RedisErrors.fatal(failure));
                    }
                });
    }

    /** If too few replicas confirm it, the request is sent again: a new master may never have seen it. */
    private CompletableFuture<ScriptReply> awaitReplicas(ScriptReply reply) {
        if (store.replicas == null || reply.isEmpty()) {
            return CompletableFuture.completedFuture(reply);
        }
        reachedMaster = true;
        return store.replicas
                .confirm(target.partition.receiptKey(target.producer), number)
                .thenApply(confirmed -> reply);
    }

    private List<Object> arguments() {
        StringBuilder kinds = new StringBuilder(puts.size());
        List<Object> arguments = new ArrayList<>(puts.size() + 4);
        long after = previous == null || previous.answer != null ? 0 : previous.number;
        Collections.addAll(arguments, number, after, Partition.RECEIPT_LIFE.toMillis(), kinds);
        for (Put put : puts) {
            arguments.add(RedisRecords.write(put.item()));
            String source = put.source();
            if (source != null) {
                kinds.append('m');
                arguments.add(source);
            } else if (put.dueAt() != 0) {
                kinds.append('d');
                arguments.add(put.dueAt());
            } else {
                kinds.append('r');
            }
        }
        return arguments;
    }

    /** An empty reply means that this request arrived before the previous one, and that nothing was stored. */
    private void answered(ScriptReply reply) {
        if (reply.isEmpty()) {
            resend();
        } else if (!settled.isDone()) {
            answer = reply;
            target.room = reply.number(0);
            settle();
        }
    }

    private void resend() {
        PutRequest ahead = previous;
        if (ahead == null) {
            send();
            return;
        }
        Futures.onDone(ahead.settled, () -> {
            if (ahead.error == null) {
                send();
            } else {
                fail(ahead.error);
            }
        });
    }

    /** If an earlier try went unanswered it may have stored the puts, so then their outcome is unknown. */
    private void fail(BatonException why) {
        if (retry.failures() > 0 || reachedMaster) {
            abandon(why);
        } else if (!settled.isDone()) {
            error = why;
            settle();
        }
    }

    void abandon(BatonException why) {
        if (!settled.isDone()) {
            error = new OutcomeUnknownException(
                    "A put to " + target.partition + " was sent, but not answered. " + why.getMessage(), why);
            settle();
        }
    }

    private void settle() {
        previous = null;
        settled.complete(null);
    }

    boolean isFailing() {
        return error != null || (retry.failures() > 0 && answer == null);
    }

    boolean hasFailed() {
        return error != null;
    }

    /** The puts of a settled request that were not stored, and why. */
    Map<Put, NotStored> notStored() {
        Map<Put, NotStored> reasons = new HashMap<>();
        if (answer == null) {
            puts.forEach(put -> reasons.put(put, NotStored.Because.FAILED));
            return reasons;
        }
        puts.subList((int) answer.number(1), puts.size()).forEach(put -> reasons.put(put, NotStored.Because.NO_ROOM));
        for (int i = 2; i < answer.size(); i += 2) {
            byte[] why = answer.bytes(i + 1);
            reasons.put(
                    puts.get((int) answer.number(i)),
                    switch (why.length) {
                        case 0 -> NotStored.Because.SOURCE_GONE;
                        case 1 -> NotStored.Because.TOO_MANY_IDS;
                        default -> new NotStored.Repeats(HexFormat.of().formatHex(why));
                    });
        }
        return reasons;
    }

    void reportFailure(Outbox outbox) {
        outbox.fail(puts, requireNonNull(error));
    }

    /** It has been reported, so the next request need not wait for it. */
    void markReported() {
        if (equals(target.last)) {
            target.last = null;
        }
    }
}
