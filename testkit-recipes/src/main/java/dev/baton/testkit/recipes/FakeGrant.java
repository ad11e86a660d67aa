package dev.baton.testkit.recipes;

import static java.util.Objects.requireNonNull;

import dev.baton.session.EndReason;
import dev.baton.session.Grant;
import dev.baton.session.GrantLostException;
import dev.baton.session.Writes;
import dev.baton.spring.internal.methods.Call;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * A grant with no server behind it, which stands until the test ends it. Thread-safe. Stages of {@link #whenEnded} run on
 * the thread that ends it.
 */
public sealed class FakeGrant implements Grant permits FakeRun, FakeShard {
    private static final Duration TIME_LEFT = Duration.ofSeconds(10);

    private final long token;
    private final CompletableFuture<EndReason> ended = new CompletableFuture<>();
    private final List<Writes> writes = new CopyOnWriteArrayList<>();

    FakeGrant(long token) {
        this.token = token;
    }

    /** A grant that stands for a lock's hold or a master's term. */
    public static FakeGrant of(long token) {
        return new FakeGrant(token);
    }

    /** Ends it as a lapsed lease does. Safe to repeat. */
    public final void end() {
        end(EndReason.LEASE_LAPSED);
    }

    /** Ends it, unless it has ended already. It interrupts nobody. */
    public final void end(EndReason reason) {
        ended.complete(requireNonNull(reason, "reason"));
    }

    /** The transactions that {@link #write} has accepted, in order. None was applied anywhere. */
    public final List<Writes> writes() {
        return List.copyOf(writes);
    }

    /**
     * Calls the bare object's annotated method as the Spring Boot starter would, so that {@code CurrentGrant} and {@code
     * CurrentTerm} give this grant. It needs the starter on the class path, and no Spring context.
     */
    public final <T extends @Nullable Object> T call(Callable<T> method) throws Exception {
        try (Call call = Call.beginUnderTerm(this, this::mayGoOn)) {
            return method.call();
        }
    }

    /** As {@link #call}, for a method with no result. */
    public final void run(Work method) throws Exception {
        call(() -> {
            method.run();
            return true;
        });
    }

    boolean mayGoOn() {
        return isValid();
    }

    @Override
    public final long token() {
        return token;
    }

    @Override
    public final boolean isValid() {
        return !ended.isDone();
    }

    /** Ten seconds for as long as it stands. */
    @Override
    public final Duration timeLeft() {
        return isValid() ? TIME_LEFT : Duration.ZERO;
    }

    @Override
    public final CompletionStage<EndReason> whenEnded() {
        return ended.minimalCompletionStage();
    }

    @Override
    public final void write(Writes transaction, Duration timeout) {
        checkValid();
        writes.add(requireNonNull(transaction, "writes"));
    }

    final void checkValid() {
        if (!isValid()) {
            throw new GrantLostException(this + " has ended", ended.join());
        }
    }

    @Override
    public final String toString() {
        return getClass().getSimpleName() + "[token " + token + "]";
    }

    /** A call of the code under test. */
    @FunctionalInterface
    public interface Work {
        void run() throws Exception;
    }
}
