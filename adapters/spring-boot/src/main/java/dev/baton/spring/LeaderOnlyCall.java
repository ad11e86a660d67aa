package dev.baton.spring;

import dev.baton.session.Grant;
import org.jspecify.annotations.Nullable;

/** One call of a {@link LeaderOnly} method, from its admission to its return. */
final class LeaderOnlyCall {
    private static final ThreadLocal<LeaderOnlyCall> INNERMOST = new ThreadLocal<>();

    private final Thread thread = Thread.currentThread();
    private final @Nullable LeaderOnlyCall outer = current();
    final Grant term;
    private volatile boolean interrupted;

    private LeaderOnlyCall(Grant term) {
        this.term = term;
    }

    static LeaderOnlyCall begin(Grant term) {
        LeaderOnlyCall call = new LeaderOnlyCall(term);
        INNERMOST.set(call);
        return call;
    }

    static @Nullable LeaderOnlyCall current() {
        return INNERMOST.get();
    }

    /** Whether the calling thread is already at work under this term. */
    static boolean isUnder(Grant term) {
        for (LeaderOnlyCall call = current(); call != null; call = call.outer) {
            if (call.term.equals(term)) {
                return true;
            }
        }
        return false;
    }

    void interrupt() {
        interrupted = true;
        thread.interrupt();
    }

    /** On the call's own thread, once nothing can call {@link #interrupt()} any more. */
    void end() {
        if (outer == null) {
            INNERMOST.remove();
        } else {
            INNERMOST.set(outer);
        }
        if (interrupted) {
            // The thread is the scheduler's, so our interrupt must not reach its next task. Outer calls keep theirs.
            Thread.interrupted();
            for (LeaderOnlyCall call = outer; call != null; call = call.outer) {
                if (call.interrupted) {
                    thread.interrupt();
                }
            }
        }
    }
}
