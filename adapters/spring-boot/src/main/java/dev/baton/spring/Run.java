package dev.baton.spring;

import dev.baton.session.Grant;
import org.jspecify.annotations.Nullable;

/** One call of a {@link LeaderOnly} method, from its admission to its return. */
final class Run {
    private static final ThreadLocal<Run> INNERMOST = new ThreadLocal<>();

    private final Thread thread = Thread.currentThread();
    private final @Nullable Run outer = current();
    private final Grant term;
    private volatile boolean interrupted;

    private Run(Grant term) {
        this.term = term;
    }

    static Run begin(Grant term) {
        Run run = new Run(term);
        INNERMOST.set(run);
        return run;
    }

    static @Nullable Run current() {
        return INNERMOST.get();
    }

    Grant term() {
        return term;
    }

    /** Whether the calling thread is already at work under this term. */
    static boolean isUnder(Grant term) {
        for (Run run = current(); run != null; run = run.outer) {
            if (run.term.equals(term)) {
                return true;
            }
        }
        return false;
    }

    void interrupt() {
        interrupted = true;
        thread.interrupt();
    }

    /** On the run's own thread, once nothing can call {@link #interrupt()} any more. */
    void end() {
        if (outer == null) {
            INNERMOST.remove();
        } else {
            INNERMOST.set(outer);
        }
        if (interrupted) {
            // The thread is the scheduler's, so our interrupt must not reach its next task. Outer runs keep theirs.
            Thread.interrupted();
            for (Run run = outer; run != null; run = run.outer) {
                if (run.interrupted) {
                    thread.interrupt();
                }
            }
        }
    }
}
