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
 * Counts one manager's waiting contenders in the caller's call, before the loop has seen them, so that a flood is refused at
 * once. The line itself still checks its length, which includes other clients. Thread-safe.
 */
public final class Waiters {
    /** A contender keeps its path several times over: in its request, its node, its watch and its messages. */
    private static final int COPIES_OF_THE_PATH = 4;

    /** All refusals on one path share an error, since a flood would otherwise fill the heap with their stack traces. */
    private record Count(int waiting, @Nullable LimitExceededException refusal) {}

    private final Admission admission;
    private final Map<String, Count> byPath = new ConcurrentHashMap<>();

    private Waiters(Admission admission) {
        this.admission = admission;
    }

    /** Starts an asynchronous call that joins the line at the path, or fails it at once if there is no room. */
    public static <T extends @Nullable Object> CompletableFuture<T> ifRoom(
            Core core, String path, Supplier<CompletableFuture<T>> call) {
        Count count = of(core).byPath.get(path);
        LimitExceededException refusal = count != null && count.waiting() >= Limits.CONTENDERS
                ? count.refusal()
                : core.admission().refusal();
        return refusal == null ? call.get() : CompletableFuture.failedFuture(refusal);
    }

    /** Counts the contender until it is granted. If it gives up instead, its memory stays counted until it is gone. */
    static void count(Core core, String path, int dataBytes, Contender contender) {
        Waiters waiters = of(core);
        waiters.add(path, 1);
        Subscription memory =
                waiters.admission.count(Admission.CALL_BYTES + dataBytes + (long) COPIES_OF_THE_PATH * path.length());
        Futures.onDone(
                contender.granted(),
                grant -> {
                    waiters.add(path, -1);
                    memory.close();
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
            int waiting = change + (last == null ? 0 : last.waiting());
            LimitExceededException refusal = last == null ? null : last.refusal();
            boolean firstFull = refusal == null && waiting >= Limits.CONTENDERS;
            return waiting == 0 ? null : new Count(waiting, firstFull ? lineFull(path) : refusal);
        });
    }
}
