package dev.baton.redis.internal;

import dev.baton.session.internal.runtime.Futures;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Confirms that puts have reached enough replicas. Used on the loop.
 *
 * <p>{@code WAIT} blocks its connection, and vouches only for what that very socket wrote. So each master gets a connection
 * for this alone, which is never reconnected or redirected. On it a script checks that the server has the put and writes, and a
 * {@code WAIT} follows. Puts that come during one such round share the next.
 */
final class ReplicaWaits {
    /** Well below the shortest timeout of a command. */
    private static final long ROUND_MILLIS = 500;

    @SuppressWarnings("ArrayRecordComponent") // The key is passed on as it is, never compared.
    private record Waiting(byte[] receiptKey, long number, CompletableFuture<Boolean> confirmed) {}

    private final class Master {
        final List<Waiting> next = new ArrayList<>();

        @Nullable
        CompletableFuture<Wire.Connection> connection;

        boolean inRound;

        void startRound() {
            if (inRound || next.isEmpty()) {
                return;
            }
            inRound = true;
            List<Waiting> round = List.copyOf(next);
            next.clear();
            if (connection == null) {
                connection = scripts.call(() -> wire.connectOnce(round.get(0).receiptKey()));
            }
            Futures.onDone(
                    connection.thenCompose(made -> ask(made, round)),
                    replicas -> endRound(
                            round,
                            replicas >= wanted
                                    ? null
                                    : scripts.noteFailure(
                                            "only " + replicas + " of " + wanted + " replicas have confirmed a put")),
                    error -> {
                        disconnect();
                        endRound(round, error);
                    });
        }

        private void endRound(List<Waiting> round, @Nullable Throwable error) {
            inRound = false;
            for (Waiting each : round) {
                if (error == null) {
                    each.confirmed().complete(true);
                } else {
                    each.confirmed().completeExceptionally(error);
                }
            }
            startRound();
        }

        void disconnect() {
            if (connection != null) {
                Futures.onDone(connection, Wire.Connection::close, error -> {});
                connection = null;
            }
        }
    }

    private final ScriptRunner scripts;
    private final Wire wire;
    private final int wanted;
    private final Map<String, Master> masters = new HashMap<>();

    ReplicaWaits(ScriptRunner scripts, Wire wire, int wanted) {
        this.scripts = scripts;
        this.wire = wire;
        this.wanted = wanted;
    }

    /** One try at confirming the producer's request of that number. */
    CompletableFuture<Boolean> confirm(byte[] receiptKey, long number) {
        Master master = masters.computeIfAbsent(wire.masterOf(receiptKey), address -> new Master());
        Waiting waiting = new Waiting(receiptKey, number, new CompletableFuture<>());
        master.next.add(waiting);
        master.startRound();
        return waiting.confirmed();
    }

    /** Gives how many replicas have them all. */
    private CompletableFuture<Long> ask(Wire.Connection redis, List<Waiting> round) {
        CompletableFuture<?> allThere = CompletableFuture.completedFuture(true);
        for (Waiting each : round) {
            byte[][] keys = {each.receiptKey()};
            byte[][] arguments = Partition.encode(List.of(each.number(), Partition.RECEIPT_LIFE.toMillis()));
            CompletableFuture<ScriptReply> there = scripts.run(redis, Script.CONFIRM, keys, arguments);
            allThere = allThere.thenCompose(before -> there).thenAccept(reply -> {
                if (reply.number(0) == 0) {
                    throw scripts.noteFailure("the master has changed since a put was stored");
                }
            });
        }
        CompletableFuture<Long> replicas = scripts.call(() -> redis.waitForReplicas(wanted, ROUND_MILLIS));
        return allThere.thenCompose(all -> replicas);
    }
}
