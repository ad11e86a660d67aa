package dev.baton.spring.internal.election;

import dev.baton.session.Grant;
import dev.baton.spring.LeaderOnly;
import dev.baton.spring.internal.methods.Call;
import dev.baton.spring.internal.methods.RunningCalls;
import dev.baton.spring.internal.methods.Transactions;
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
    private final RunningCalls inside = new RunningCalls();
    private @Nullable Grant term;
    private boolean closing;

    LeaderOnlyInterceptor(String election) {
        this.election = election;
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        Call call = enter();
        if (call == null) {
            LOG.debug("Skipping {}: not master of {}", invocation.getMethod(), election);
            return null;
        }
        try {
            Transactions.join(call, () -> {});
            return invocation.proceed();
        } finally {
            inside.end(call);
        }
    }

    private synchronized @Nullable Call enter() {
        // A call that may finish during shutdown needs its nested calls too.
        if (term == null || !term.isValid() || (closing && !Call.isUnder(term))) {
            return null;
        }
        return inside.add(Call.beginUnderTerm(term, term::isValid));
    }

    synchronized void termBegan(Grant begun) {
        term = begun;
    }

    /** Interrupts those inside. The result completes once they have left. */
    synchronized CompletableFuture<Void> termEnded() {
        term = null;
        inside.interrupt();
        return inside.whenEnded();
    }

    synchronized void open() {
        closing = false;
    }

    /** Turns new callers away and leaves those inside alone. The result completes once they have left. */
    synchronized CompletableFuture<Void> close() {
        closing = true;
        return inside.whenEnded();
    }
}
