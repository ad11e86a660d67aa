package dev.baton.queues.internal.zk.put;

import dev.baton.queues.internal.zk.store.Layout;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.Records;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.data.Stat;

/**
 * How much room a queue's capacity leaves, as a producer read it. Stale answers cannot overfill the queue: an old count of
 * finished items shows too little room, and the transaction fails if the count of admitted items has changed.
 *
 * @param root shows whether the settings have changed
 */
record Capacity(Layout layout, long admitted, int admittedVersion, long room, Stat root) {
    /** Also arms the watches that tell of more room: on the count of finished items, and on the settings. */
    static CompletableFuture<Capacity> read(QueueNodes queue, int capacity) {
        Layout layout = queue.layout();
        CompletableFuture<Request.Node> admitted = queue.need(new Request.GetData(layout.admitted(), false));
        CompletableFuture<Stat> finished = queue.need(new Request.Exists(layout.finished(), true));
        CompletableFuture<Stat> root = queue.need(new Request.Exists(layout.root(), true));
        return CompletableFuture.allOf(admitted, finished, root).thenApply(all -> {
            long count = Records.admitted(layout.admitted(), admitted.join().data());
            // Versions wrap, so the difference is taken in 32 bits.
            int held = (int) (count - finished.join().getVersion());
            return new Capacity(
                    layout, count, admitted.join().stat().getVersion(), (long) capacity - held, root.join());
        });
    }

    Op admit(int items) {
        return Op.setData(layout.admitted(), Records.admitted(admitted + items), admittedVersion);
    }
}
