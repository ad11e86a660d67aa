package dev.baton.session.internal.recipe;

import static java.util.Objects.requireNonNull;

import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.Subscribers;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Carries what the loop reports to one user's listener, in order and off the loop. The reports that wait for a slow
 * listener are condensed now and then, so that they take bounded memory and still lead to the present state.
 */
public final class UserListener<T> implements Consumer<T>, Subscription {
    /** How many reports may pile up before they are condensed. */
    public static final int BACKLOG = 256;

    private final Core core;
    private final String what;
    private final Consumer<T> listener;
    private final UnaryOperator<List<T>> condense;
    private Subscription membership = () -> {};
    private volatile boolean closed;

    // Guarded by this.
    private Deque<T> waiting = new ArrayDeque<>();
    private int condenseAbove = BACKLOG;
    private boolean delivering;

    private UserListener(Core core, String what, Consumer<T> listener, UnaryOperator<List<T>> condense) {
        this.core = core;
        this.what = what;
        this.listener = requireNonNull(listener, "listener");
        this.condense = condense;
    }

    /**
     * For reports that each replace the one before.
     *
     * @param what such as "the election at /jobs", for the log
     */
    public static <T> UserListener<T> ofStates(Core core, String what, Consumer<T> listener) {
        return new UserListener<>(core, what, listener, states -> List.of(states.get(states.size() - 1)));
    }

    /** For reports that build on each other. {@code condense} gives the fewest that have the same effect as a list of them. */
    public static <T> UserListener<T> ofChanges(
            Core core, String what, Consumer<T> listener, UnaryOperator<List<T>> condense) {
        return new UserListener<>(core, what, listener, condense);
    }

    /** Reports the present state and joins the group in one event, so that nothing falls between. On any thread. */
    public Subscription join(Subscribers<Consumer<T>> group, Supplier<List<T>> present) {
        core.admit(what);
        core.loop().execute(() -> {
            if (!closed) {
                membership = group.add(this);
                present.get().forEach(this);
            }
        });
        return this;
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            core.loop().execute(this::leave);
        }
    }

    private synchronized void leave() {
        membership.close();
        // A slow executor may hold on to this listener for long.
        waiting = new ArrayDeque<>(0);
    }

    @Override
    public void accept(T news) {
        int saved = 0;
        boolean idle;
        synchronized (this) {
            waiting.add(news);
            if (waiting.size() > condenseAbove) {
                List<T> fewer = condense.apply(List.copyOf(waiting));
                saved = waiting.size() - fewer.size();
                waiting = new ArrayDeque<>(fewer);
                condenseAbove = waiting.size() + BACKLOG;
            }
            idle = !delivering;
            delivering = true;
        }
        if (idle) {
            core.admission().deliver(this::deliver);
        }
        if (saved > 0) {
            core.log(UserListener.class)
                    .warn("A slow listener of {} gets {} changes merged into later ones", what, saved);
        }
    }

    private void deliver() {
        for (T news = next(); news != null; news = next()) {
            try {
                listener.accept(news);
            } catch (Throwable e) {
                core.log(UserListener.class).warn("A listener of {} threw", what, e);
            }
            // A call that leaves the flag set must not fail the next one's first wait.
            Thread.interrupted();
        }
    }

    private synchronized @Nullable T next() {
        T news = closed ? null : waiting.poll();
        delivering = news != null;
        condenseAbove = Math.min(condenseAbove, waiting.size() + BACKLOG);
        return news;
    }
}
