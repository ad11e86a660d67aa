package dev.baton.queues;

import dev.baton.session.BatonException;
import dev.baton.session.GrantLostException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.line.Contender;
import dev.baton.session.internal.line.Role;
import dev.baton.session.internal.runtime.Futures;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A consumer's place in one of a queue's lines, which it takes again if it is lost. Runs on the loop. */
final class LinePlace {
    private final Tree tree;
    private final String path;
    private final Supplier<Subscription> duty;
    private final Consumer<BatonException> onError;
    private @Nullable Contender contender;
    private @Nullable Subscription onDuty;

    /** The duty is started at the front of the line, and closed on leaving it. */
    LinePlace(Tree tree, String path, Supplier<Subscription> duty, Consumer<BatonException> onError) {
        this.tree = tree;
        this.path = path;
        this.duty = duty;
        this.onError = onError;
    }

    boolean isFirst() {
        return onDuty != null;
    }

    /** Safe to repeat. */
    void join() {
        if (contender != null || tree.session().hasEnded() || !tree.core().isOpen()) {
            return;
        }
        Contender joined = Contender.join(
                tree.core(), path, Role.IDLE, tree.core().settings().clientName(), true);
        contender = joined;
        Futures.onDone(
                joined.granted(),
                grant -> {
                    onDuty = duty.get();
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
        } else if (tree.core().isOpen()) {
            onError.accept(Tree.typed(error));
        }
    }

    /** Safe to repeat. */
    void leave() {
        Contender leaving = contender;
        contender = null;
        if (onDuty != null) {
            onDuty.close();
            onDuty = null;
        }
        if (leaving != null) {
            leaving.leave();
        }
    }
}
