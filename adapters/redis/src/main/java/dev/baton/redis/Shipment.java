package dev.baton.redis;

import static java.util.Objects.requireNonNull;

import dev.baton.queues.internal.Outbox;
import dev.baton.queues.internal.Put;
import dev.baton.session.BatonException;
import dev.baton.session.ClosedException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Loop;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Puts for one partition that travel in one script call. It is sent until it is answered: its number makes a repeat
 * harmless, and it names its unconfirmed predecessor so as not to overtake it. Used on the loop.
 */
final class Shipment {
    enum Fate {
        NO_ROOM,
        SOURCE_GONE,
        FAILED
    }

    /** Completes normally once the shipment has an answer or an error. */
    final CompletableFuture<Void> settled = new CompletableFuture<>();

    private final Loop loop;
    private final Gateway gateway;
    private final Lane lane;
    private final List<Put> puts;
    private final long number;
    private final long startedAt;
    private @Nullable Shipment previous;
    private @Nullable Reply answer;
    private @Nullable BatonException error;
    private int setbacks;

    Shipment(Loop loop, Gateway gateway, Lane lane, List<Put> puts) {
        this.loop = loop;
        this.gateway = gateway;
        this.lane = lane;
        this.puts = puts;
        this.number = ++lane.shipments;
        this.startedAt = loop.now();
        this.previous = lane.last;
        lane.last = this;
    }

    /** Asks only whether the partition answers, and how much room it has. */
    static CompletableFuture<Long> probe(Lane lane) {
        return lane.partition.run(Script.PUT, List.of(0, 0, 0, "")).thenApply(reply -> reply.number(0));
    }

    void send() {
        if (settled.isDone()) {
            return;
        }
        if (loop.now() - startedAt > Partition.RECEIPT_LIFE.toNanos() / 2) {
            fail(new BatonException("Redis stayed unavailable: " + gateway.lastSetback()));
            return;
        }
        Futures.onDone(
                lane.partition.runWithReceipt(Script.PUT, lane.producer, arguments()), this::answered, failure -> {
                    if (failure instanceof Setback) {
                        gateway.afterPause(++setbacks, this::resend);
                    } else if (failure instanceof ClosedException closed) {
                        abandon(closed);
                    } else {
                        fail(Errors.fatal(failure));
                    }
                });
    }

    private List<Object> arguments() {
        StringBuilder kinds = new StringBuilder(puts.size());
        List<Object> arguments = new ArrayList<>(puts.size() + 4);
        long after = previous == null || previous.answer != null ? 0 : previous.number;
        Collections.addAll(arguments, number, after, Partition.RECEIPT_LIFE.toMillis(), kinds);
        for (Put put : puts) {
            arguments.add(Records.write(put.item(), ""));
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

    private void answered(Reply reply) {
        if (reply.isEmpty()) {
            resend();
        } else if (!settled.isDone()) {
            answer = reply;
            lane.room = reply.number(0);
            settle();
        }
    }

    private void resend() {
        Shipment ahead = previous;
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

    /** A refusal says nothing about an earlier try that went unanswered. */
    private void fail(BatonException why) {
        if (setbacks > 0) {
            abandon(why);
        } else if (!settled.isDone()) {
            error = why;
            settle();
        }
    }

    void abandon(BatonException why) {
        if (!settled.isDone()) {
            error = new OutcomeUnknownException(
                    "A put to " + lane.partition + " was sent, but not answered. " + why.getMessage(), why);
            settle();
        }
    }

    private void settle() {
        previous = null;
        settled.complete(null);
    }

    boolean isTroubled() {
        return error != null || (setbacks > 0 && answer == null);
    }

    boolean hasFailed() {
        return error != null;
    }

    /** The puts of a settled shipment that were not stored, and why. */
    Map<Put, Fate> shortfall() {
        Map<Put, Fate> fates = new HashMap<>();
        if (answer == null) {
            puts.forEach(put -> fates.put(put, Fate.FAILED));
            return fates;
        }
        puts.subList((int) answer.number(1), puts.size()).forEach(put -> fates.put(put, Fate.NO_ROOM));
        for (int i = 2; i < answer.size(); i++) {
            fates.put(puts.get((int) answer.number(i)), Fate.SOURCE_GONE);
        }
        return fates;
    }

    void reportFailure(Outbox outbox) {
        outbox.fail(puts, requireNonNull(error));
    }

    /** It has been reported, so the next shipment need not wait for it. */
    void leaveLane() {
        if (equals(lane.last)) {
            lane.last = null;
        }
    }
}
