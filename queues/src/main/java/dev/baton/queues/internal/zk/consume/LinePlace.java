package dev.baton.queues.internal.zk.consume;

import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.Steps;
import dev.baton.session.BatonException;
import dev.baton.session.GrantLostException;
import dev.baton.session.internal.line.Contender;
import dev.baton.session.internal.line.Role;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Scope;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A consumer's place in the idle line or the maintenance line. It is out of the line, waiting, or first, and only while
 * first does it carry out that line's duty. A place that is lost is taken again, at the back. On the loop.
 */
final class LinePlace {
    private final QueueNodes queue;
    private final String path;
    private final Consumer<Scope> duty;
    private final Consumer<BatonException> onError;
    private final Scope whileFirst = new Scope();
    private @Nullable Contender contender;

    /** The duty starts when this place is first in line. It must hold something in the scope, which leaving resets. */
    LinePlace(QueueNodes queue, String path, Consumer<Scope> duty, Consumer<BatonException> onError) {
        this.queue = queue;
        this.path = path;
        this.duty = duty;
        this.onError = onError;
    }

    boolean isFirst() {
        return !whileFirst.isEmpty();
    }

    /** Safe to repeat. */
    void join() {
        if (contender != null || queue.session().hasEnded() || !queue.core().isOpen()) {
            return;
        }
        Contender joined = Contender.join(
                queue.core(), path, Role.IDLE, queue.core().settings().clientName(), true);
        contender = joined;
        Futures.onDone(
                joined.granted(),
                grant -> {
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
            join();
        } else if (queue.core().isOpen()) {
            onError.accept(Steps.typed(error));
        }
    }

    /** Safe to repeat. */
    void leave() {
        Contender leaving = contender;
        contender = null;
        whileFirst.reset();
        if (leaving != null) {
            leaving.leave();
        }
    }
}
