package dev.baton.testkit;

import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** An order to lose the next matching request, or its reply. */
record Loss(Predicate<SeenRequest> which, boolean reachesServer, boolean thenCut, CompletableFuture<SeenRequest> done) {
    boolean matches(SeenRequest request) {
        try {
            return !done.isDone() && which.test(request);
        } catch (RuntimeException | AssertionError e) {
            done.completeExceptionally(e);
            return false;
        }
    }
}
