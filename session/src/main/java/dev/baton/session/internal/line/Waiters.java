package dev.baton.session.internal.line;

import dev.baton.session.LimitExceededException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Admission;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.wire.Limits;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Counts one manager's contenders in the caller's call, before the loop has seen them, so that a flood is refused at
 * once. The line itself still checks its length, which includes other clients. Thread-safe.
 */
public final class Waiters {
    /** A contender keeps its path several times over: in its request, its node, its watch and its messages. */
    private static final int COPIES_OF_THE_PATH = 4;

    /** All refusals on one path share an error, since a flood would otherwise fill the heap with their stack traces. */
    private record Count(int contenders, @Nullable LimitExceededException refusal) {}

    private final Admission admission;
    private final Map<String, Count> byPath = new ConcurrentHashMap<>();

    private Waiters(Admission admission) {
        this.admission = admission;
    }

    /** Starts an asynchronous call that joins the line at the path, or fails it at once if there is no room. */
    public static <T extends @Nullable Object> CompletableFuture<T> ifRoom(
            Core core, String path, Supplier<CompletableFuture<T>> call) {
        Count count = of(core).byPath.get(path);
        LimitExceededException refusal = count != null && count.contenders() >= Limits.CONTENDERS
                ? count.refusal()
                : core.admission().refusal();
        return refusal == null ? call.get() : CompletableFuture.failedFuture(refusal);
    }

    /**
     * Counts the contender in its line for as long as it waits or holds. Its memory is counted until it is granted, or until
     * it is gone. Holds have a limit of their own, on the session's ephemeral nodes.
     */
    static void count(Core core, String path, int dataBytes, Contender contender) {
        Waiters waiters = of(core);
        waiters.add(path, 1);
        Subscription memory =
                waiters.admission.count(Admission.CALL_BYTES + dataBytes + (long) COPIES_OF_THE_PATH * path.length());
        Futures.onDone(
                contender.granted(),
                grant -> {
                    memory.close();
                    Futures.onDone(grant.ended(), () -> waiters.add(path, -1));
                },
                error -> {
                    waiters.add(path, -1);
                    Futures.onDone(contender.gone(), memory::close);
                });
    }

    static LimitExceededException lineFull(String path) {
        return new LimitExceededException(
                "The line at " + path + " is full: it takes " + Limits.CONTENDERS + " contenders");
    }

    private static Waiters of(Core core) {
        return core.shared(Waiters.class, () -> new Waiters(core.admission()));
    }

    private void add(String path, int change) {
        byPath.compute(path, (key, last) -> {
            int contenders = change + (last == null ? 0 : last.contenders());
            LimitExceededException refusal = last == null ? null : last.refusal();
            boolean firstFull = refusal == null && contenders >= Limits.CONTENDERS;
            return contenders == 0 ? null : new Count(contenders, firstFull ? lineFull(path) : refusal);
        });
    }
}
