package dev.baton.spring;

import dev.baton.session.Grant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lets one election's {@link LeaderOnly} calls through during a valid term, and knows who is inside. Thread-safe. */
final class Gate implements MethodInterceptor {
    private static final Logger LOG = LoggerFactory.getLogger(Gate.class);

    private final String election;
    private final List<Run> inside = new ArrayList<>();
    private CompletableFuture<Void> empty = CompletableFuture.completedFuture(null);
    private @Nullable Grant term;
    private boolean closing;

    Gate(String election) {
        this.election = election;
    }

    @Override
    public @Nullable Object invoke(MethodInvocation call) throws Throwable {
        Run run = enter();
        if (run == null) {
            LOG.debug("Skipping {}: not master of {}", call.getMethod(), election);
            return null;
        }
        try {
            return call.proceed();
        } finally {
            leave(run);
        }
    }

    private synchronized @Nullable Run enter() {
        // A run that may finish during shutdown needs its nested calls too.
        if (term == null || !term.isValid() || (closing && !Run.isUnder(term))) {
            return null;
        }
        if (inside.isEmpty()) {
            empty = new CompletableFuture<>();
        }
        Run run = Run.begin(term);
        inside.add(run);
        return run;
    }

    private synchronized void leave(Run run) {
        inside.remove(run);
        run.end();
        if (inside.isEmpty()) {
            empty.complete(null);
        }
    }

    synchronized void termBegan(Grant begun) {
        term = begun;
    }

    /** Interrupts those inside. The result completes once they have left. */
    synchronized CompletableFuture<Void> termEnded() {
        term = null;
        inside.forEach(Run::interrupt);
        return empty;
    }

    synchronized void open() {
        closing = false;
    }

    /** Turns new callers away and leaves those inside alone. The result completes once they have left. */
    synchronized CompletableFuture<Void> close() {
        closing = true;
        return empty;
    }
}
