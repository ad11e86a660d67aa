package dev.baton.session.internal.runtime;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/** Lets callers' threads wait for something that the loop changes. Thread-safe. */
public final class ChangeSignal {
    private final AtomicReference<CompletableFuture<Void>> next = new AtomicReference<>(new CompletableFuture<>());

    /** Call it after each change. */
    public void signal() {
        next.getAndSet(new CompletableFuture<>()).complete(null);
    }

    /** Asks now and after each change until there is an answer. Empty if the deadline passes first. */
    public <T> Optional<T> awaitAnswer(Deadline deadline, Supplier<Optional<T>> question) throws InterruptedException {
        while (true) {
            CompletableFuture<Void> change = requireNonNull(next.get());
            Optional<T> answer = question.get();
            if (answer.isPresent() || !deadline.await(change)) {
                return answer;
            }
        }
    }
}
