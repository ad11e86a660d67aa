package dev.baton.session.internal.recipe;

import dev.baton.session.internal.client.Core;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * What users see of a future that completes on the loop. It is made on demand, and once: most such futures go unwatched,
 * and should cost the callback executor nothing. Thread-safe.
 */
public final class UsersStage<T> {
    private final Core core;
    private final CompletableFuture<T> source;
    private @Nullable CompletableFuture<T> view;

    /** The source must not fail. */
    public UsersStage(Core core, CompletableFuture<T> source) {
        this.core = core;
        this.source = source;
    }

    public synchronized CompletionStage<T> get() {
        if (view == null && source.isDone()) {
            view = source;
        } else if (view == null) {
            view = new CompletableFuture<>();
            core.relay(source, view);
        }
        return view.minimalCompletionStage();
    }
}
