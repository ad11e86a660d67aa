package dev.baton.election;

import static java.util.Objects.requireNonNull;

import dev.baton.session.internal.Deadline;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/** Lets callers' threads wait for something that the loop changes. Thread-safe. */
final class Changes {
    private final AtomicReference<CompletableFuture<Void>> next = new AtomicReference<>(new CompletableFuture<>());

    /** Call it after each change. */
    void signal() {
        next.getAndSet(new CompletableFuture<>()).complete(null);
    }

    /** Asks now and after each change until there is an answer. Empty if the deadline passes first. */
    <T> Optional<T> awaitAnswer(Deadline deadline, Supplier<Optional<T>> question) throws InterruptedException {
        while (true) {
            CompletableFuture<Void> change = requireNonNull(next.get());
            Optional<T> answer = question.get();
            if (answer.isPresent() || !deadline.await(change)) {
                return answer;
            }
        }
    }
}
