package dev.baton.registry.internal;

import dev.baton.session.BatonException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.Deadline;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The blocking side of the registry's calls. Never on the loop. */
public final class BlockingWaits {
    private BlockingWaits() {}

    /** Runs a step on the loop and hands it the caller's own future, so that the step sees when the caller gives up. */
    public static CompletableFuture<Void> onLoop(Core core, Consumer<CompletableFuture<Void>> step) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        core.loop().execute(() -> step.accept(done));
        return done;
    }

    /** Waits for a change that goes on in the background if the caller stops waiting. */
    public static void forChange(CompletableFuture<Void> done, Deadline deadline, String what)
            throws InterruptedException {
        try {
            deadline.valueOf(
                    done,
                    () -> new OutcomeUnknownException(
                            what + " was not confirmed within " + deadline + "; it goes on in the background"));
        } finally {
            done.cancel(false);
        }
    }

    /** Waits for something to open, and closes it unless it does so in time. */
    public static void forOpening(
            CompletableFuture<?> opened, Deadline deadline, Runnable close, Supplier<BatonException> late)
            throws InterruptedException {
        try {
            deadline.valueOf(opened, late);
        } catch (InterruptedException | RuntimeException e) {
            close.run();
            throw e;
        }
    }
}
