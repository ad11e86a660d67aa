package dev.baton.queues.internal.zk.consume;

import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.Steps;
import dev.baton.queues.internal.zk.store.WriterNode;
import dev.baton.session.BatonException;
import dev.baton.session.GrantLostException;
import dev.baton.session.internal.line.Contender;
import dev.baton.session.internal.line.Role;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A consumer's place in the idle line or the maintenance line. It is out of the line, waiting, or first, and only while
 * first does it carry out that line's duty. A place that is lost is taken again, at the back. On the loop.
 */
final class LinePlace {
    private final WriterNode worker;
    private final QueueNodes queue;
    private final String path;
    private final Consumer<Scope> duty;
    private final Consumer<BatonException> onError;
    private final Scope whileFirst = new Scope();
    private final Scope untilRejoin = new Scope();
    private final QuotaRetry quota;
    private @Nullable Contender contender;

    /** The duty starts when this place is first in line. It must hold something in the scope, which leaving resets. */
    LinePlace(WriterNode worker, String path, Consumer<Scope> duty, Consumer<BatonException> onError) {
        this.worker = worker;
        this.queue = worker.queue();
        this.quota = new QuotaRetry(queue.core(), queue.layout());
        this.path = path;
        this.duty = duty;
        this.onError = onError;
    }

    boolean isFirst() {
        return !whileFirst.isEmpty();
    }

    /** Safe to repeat. */
    void join() {
        if (contender != null
                || !untilRejoin.isEmpty()
                || queue.session().hasEnded()
                || !queue.core().isOpen()) {
            return;
        }
        Contender joined = Contender.join(
                queue.core(), path, Role.IDLE, queue.core().settings().clientName(), true);
        contender = joined;
        Futures.onDone(
                joined.granted(),
                grant -> {
                    quota.succeeded();
                    duty.accept(whileFirst);
                    Futures.onDone(grant.ended(), () -> lost(joined, null));
                },
                error -> lost(joined, error));
    }

    private void lost(Contender which, @Nullable Throwable error) {
        if (!which.equals(contender)) {
            return;
        }
        leave();
        if (error == null || error instanceof GrantLostException) {
            // Joining makes the line's missing parents, so it must not follow the deletion of the whole queue.
            queue.session().read(untilRejoin, new Request.Exists(worker.path(), false), onError, stat -> {
                if (stat != null) {
                    rejoin();
                }
            });
        } else if (quota.later(error, this::rejoin)) {
            untilRejoin.hold(quota);
        } else if (queue.core().isOpen()) {
            onError.accept(Steps.typed(error));
        }
    }

    private void rejoin() {
        untilRejoin.reset();
        join();
    }

    /** Leaves, and removes the line's own node if that is empty then, to make room under a quota. */
    void vacate() {
        leave();
        queue.deleteIfEmpty(path, Op.ANY_VERSION);
    }

    /** Safe to repeat. */
    void leave() {
        Contender leaving = contender;
        contender = null;
        whileFirst.reset();
        untilRejoin.reset();
        if (leaving != null) {
            leaving.leave();
        }
    }
}
