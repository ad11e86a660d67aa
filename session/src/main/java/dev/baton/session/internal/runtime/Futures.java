package dev.baton.session.internal.runtime;

import dev.baton.session.BatonException;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Small things that {@link CompletableFuture} makes awkward. Thread-safe. */
public final class Futures {
    private static final Logger LOG = LoggerFactory.getLogger(Futures.class);

    private Futures() {}

    /** The value of a finished future, or its error with the caller's stack rather than the loop's. */
    public static <T extends @Nullable Object> T valueOf(CompletableFuture<T> done) {
        try {
            return done.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof BatonException error) {
                error.fillInStackTrace();
                throw error;
            }
            throw e;
        }
    }

    /** Calls one of the two on the thread that completes the stage. The error comes unwrapped. */
    public static <T extends @Nullable Object> void onDone(
            CompletionStage<T> stage, Consumer<? super T> onValue, Consumer<Throwable> onError) {
        logFailure(stage.handle((value, error) -> {
            if (error == null) {
                onValue.accept(value);
            } else {
                onError.accept(
                        error instanceof CompletionException && error.getCause() != null ? error.getCause() : error);
            }
            return true;
        }));
    }

    /** Runs the action when the stage ends, either way. */
    public static void onDone(CompletionStage<?> stage, Runnable action) {
        onDone(stage, value -> action.run(), error -> action.run());
    }

    /** Completes once all have, and fails if any has failed. */
    public static CompletableFuture<Void> allOf(Collection<? extends CompletableFuture<?>> futures) {
        return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new));
    }

    /** Starts work on the loop from any thread, and follows its result. */
    public static <T> CompletableFuture<T> onLoop(Loop loop, Supplier<CompletableFuture<T>> work) {
        return CompletableFuture.completedFuture(work).thenComposeAsync(Supplier::get, loop);
    }

    /** For a stage that nobody waits for and that should not fail. */
    public static void logFailure(CompletionStage<?> stage) {
        stage.whenComplete((value, error) -> {
            if (error != null) {
                LOG.error("A step failed inside Baton; this is a bug", error);
            }
        });
    }
}
