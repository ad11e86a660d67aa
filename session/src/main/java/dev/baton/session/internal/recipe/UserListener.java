package dev.baton.session.internal.recipe;

import static java.util.Objects.requireNonNull;

import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.OrderedExecutor;
import dev.baton.session.internal.runtime.Subscribers;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Carries what the loop reports to one user's listener, in order and off the loop. */
public final class UserListener<T> implements Consumer<T>, Subscription {
    private final Core core;
    private final Consumer<T> listener;
    private final OrderedExecutor inOrder;
    private Subscription membership = () -> {};
    private volatile boolean closed;

    public UserListener(Core core, Consumer<T> listener) {
        this.core = core;
        this.listener = requireNonNull(listener, "listener");
        this.inOrder = core.newOrderedExecutor();
    }

    /** Reports the present state and joins the group in one event, so that nothing falls between. On any thread. */
    public Subscription join(Subscribers<Consumer<T>> group, Supplier<List<T>> present) {
        core.loop().execute(() -> {
            membership = group.add(this);
            present.get().forEach(this);
        });
        return this;
    }

    @Override
    public void close() {
        closed = true;
        core.loop().execute(() -> membership.close());
    }

    @Override
    public void accept(T news) {
        inOrder.execute(() -> {
            if (!closed) {
                listener.accept(news);
            }
        });
    }
}
