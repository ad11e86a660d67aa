package dev.baton.session.internal;

import static java.util.Objects.requireNonNull;

import dev.baton.session.Subscription;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Carries what the loop reports to one user's listener, in order and off the loop. */
public final class Feed<T> implements Consumer<T> {
    private final Core core;
    private final Consumer<T> listener;
    private final Lane lane;
    private Subscription membership = () -> {};
    private volatile boolean closed;

    public Feed(Core core, Consumer<T> listener) {
        this.core = core;
        this.listener = requireNonNull(listener, "listener");
        this.lane = core.newLane();
    }

    /** Reports the present state and joins the group in one event, so that nothing falls between. On any thread. */
    public Subscription join(Subscribers<Consumer<T>> group, Supplier<List<T>> present) {
        core.loop().execute(() -> {
            membership = group.add(this);
            present.get().forEach(this);
        });
        return () -> {
            closed = true;
            core.loop().execute(() -> membership.close());
        };
    }

    @Override
    public void accept(T news) {
        lane.execute(() -> {
            if (!closed) {
                listener.accept(news);
            }
        });
    }
}
