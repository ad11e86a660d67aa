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
final class LeaderOnlyInterceptor implements MethodInterceptor {
    private static final Logger LOG = LoggerFactory.getLogger(LeaderOnlyInterceptor.class);

    private final String election;
    private final List<LeaderOnlyCall> inside = new ArrayList<>();
    private CompletableFuture<Void> empty = CompletableFuture.completedFuture(null);
    private @Nullable Grant term;
    private boolean closing;

    LeaderOnlyInterceptor(String election) {
        this.election = election;
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        LeaderOnlyCall call = enter();
        if (call == null) {
            LOG.debug("Skipping {}: not master of {}", invocation.getMethod(), election);
            return null;
        }
        try {
            return invocation.proceed();
        } finally {
            leave(call);
        }
    }

    private synchronized @Nullable LeaderOnlyCall enter() {
        // A call that may finish during shutdown needs its nested calls too.
        if (term == null || !term.isValid() || (closing && !LeaderOnlyCall.isUnder(term))) {
            return null;
        }
        if (inside.isEmpty()) {
            empty = new CompletableFuture<>();
        }
        LeaderOnlyCall call = LeaderOnlyCall.begin(term);
        inside.add(call);
        return call;
    }

    private synchronized void leave(LeaderOnlyCall call) {
        inside.remove(call);
        call.end();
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
        inside.forEach(LeaderOnlyCall::interrupt);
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
