package dev.baton.registry.internal.provider;

import dev.baton.registry.Registration;
import dev.baton.session.BatonException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.internal.runtime.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;

/**
 * The callers that wait for a provider's write, and what each may be told. It counts the writes that have had no
 * answer: while there is one, a provider that stops reports an unknown outcome, since that write may still apply.
 * On the loop, unless a method says otherwise.
 */
public final class WaitingCallers {
    private enum FirstWrite {
        ALLOWED,
        SENT,
        FORBIDDEN
    }

    private final List<CompletableFuture<Void>> waiting = new ArrayList<>();

    /** On any thread. */
    final CompletableFuture<Registration.State> ended = new CompletableFuture<>();

    private final AtomicReference<FirstWrite> firstWrite = new AtomicReference<>(FirstWrite.ALLOWED);
    private int unanswered;
    private boolean refusing;

    /** Whether nothing was written and, from now on, nothing will be. On any thread. */
    public boolean forbidFirstWrite() {
        return firstWrite.compareAndSet(FirstWrite.ALLOWED, FirstWrite.FORBIDDEN);
    }

    /** Whether the write may go out. */
    boolean beginWrite() {
        if (firstWrite.compareAndExchange(FirstWrite.ALLOWED, FirstWrite.SENT) == FirstWrite.FORBIDDEN) {
            return false;
        }
        unanswered++;
        return true;
    }

    void writeAnswered() {
        unanswered--;
    }

    boolean hasWritten() {
        return firstWrite.get() == FirstWrite.SENT;
    }

    boolean isInDoubt() {
        return unanswered > 0;
    }

    void add(CompletableFuture<Void> caller) {
        waiting.removeIf(CompletableFuture::isDone);
        waiting.add(caller);
    }

    List<CompletableFuture<Void>> waiting() {
        return List.copyOf(waiting);
    }

    /** The registry shows what these callers asked for, which also settles every earlier write. */
    void stored(List<CompletableFuture<Void>> callers) {
        unanswered = 0;
        refusing = false;
        callers.forEach(caller -> caller.complete(null));
        waiting.removeIf(CompletableFuture::isDone);
    }

    /** Returns whether this is the first refusal in a row. */
    boolean refused(BatonException error) {
        fail(error);
        boolean first = !refusing;
        refusing = true;
        return first;
    }

    void stopped(String path, BatonException why) {
        fail(
                isInDoubt()
                        ? new OutcomeUnknownException(
                                "A write to " + Text.printable(path) + " was not answered. " + why.getMessage(), why)
                        : why);
    }

    private void fail(BatonException error) {
        List<CompletableFuture<Void>> callers = waiting();
        waiting.clear();
        callers.forEach(caller -> caller.completeExceptionally(error));
    }
}
