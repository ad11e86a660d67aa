package dev.baton.spring.internal.methods;

import static java.util.Objects.requireNonNull;

import dev.baton.session.internal.runtime.Futures;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** The calls that are under way for one election or one method, to wait for them or interrupt them. Thread-safe. */
public final class RunningCalls {
    private final Map<Call, CompletableFuture<Void>> calls = new HashMap<>();

    public synchronized Call add(Call call) {
        calls.put(call, new CompletableFuture<>());
        return call;
    }

    /** On the call's thread. */
    public void end(Call call) {
        CompletableFuture<Void> ended;
        synchronized (this) {
            ended = requireNonNull(calls.remove(call));
        }
        call.close();
        ended.complete(null);
    }

    /** Completes once the present calls have ended. The caller's own is left out, since it would wait for itself. */
    public synchronized CompletableFuture<Void> whenEnded() {
        return Futures.allOf(others().map(calls::get).toList());
    }

    public synchronized void interrupt() {
        others().forEach(Call::interrupt);
    }

    private Stream<Call> others() {
        return calls.keySet().stream().filter(call -> !call.isOnThisThread());
    }
}
