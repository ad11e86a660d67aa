package dev.baton.queues.internal.zk.consume;

import static dev.baton.queues.internal.zk.store.Steps.atOnce;
import static dev.baton.queues.internal.zk.store.Steps.done;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.baton.queues.internal.Settings;
import dev.baton.queues.internal.zk.store.ItemRange;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.Records;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Loop;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Says how long each ordered partition still waits for a retry. The end is stored by the wall clock, which may be set back
 * or differ from the writer's. So a wait also ends once its whole length has passed since this consumer first saw it. That
 * length is at most the longest backoff, unless the returned range's node says otherwise. On the loop.
 */
final class Backoffs {
    private final QueueNodes queue;
    private final Loop loop;
    /** By the loop's clock. */
    private final Map<ItemRange, Long> latestEnds = new HashMap<>();

    Backoffs(QueueNodes queue) {
        this.queue = queue;
        this.loop = queue.core().loop();
    }

    /** What a returned range's node holds for a wait of that length. */
    static byte[] record(long waitMillis, Settings settings) {
        return waitMillis > settings.longestBackoff().toMillis() ? Records.waitMillis(waitMillis) : Op.NO_DATA;
    }

    /** Takes in the ranges that are returned now. It seldom has to read anything. */
    CompletableFuture<?> see(List<ItemRange> returned, Settings settings) {
        List<ItemRange> waiting =
                returned.stream().filter(range -> leftByWallClock(range) > 0).toList();
        latestEnds.keySet().retainAll(Set.copyOf(waiting));
        List<ItemRange> unseen =
                waiting.stream().filter(range -> !latestEnds.containsKey(range)).toList();
        return atOnce(
                unseen,
                range -> length(range, settings.longestBackoff().toMillis())
                        .thenAccept(millis ->
                                latestEnds.put(range, loop.now() + Deadline.nanos(Duration.ofMillis(millis)))));
    }

    private CompletableFuture<Long> length(ItemRange range, long longestBackoff) {
        long left = leftByWallClock(range);
        if (left <= longestBackoff) {
            return done(left);
        }
        String path = queue.layout().returned(range);
        return queue.find(new Request.GetData(path, false))
                .thenApply(node -> node.map(Request.Node::data)
                        .filter(data -> data.length > 0)
                        .map(data -> Math.min(left, Records.waitMillis(path, data)))
                        .orElse(longestBackoff));
    }

    /** In milliseconds, and zero or less for a range that may be claimed. */
    long left(ItemRange range) {
        Long end = latestEnds.get(range);
        // The margin for rounding keeps this from ending first where both clocks agree.
        return end == null ? 0 : Math.min(leftByWallClock(range), NANOSECONDS.toMillis(end - loop.now()) + 2);
    }

    private long leftByWallClock(ItemRange range) {
        return range.notBefore() - loop.wallMillis();
    }
}
