package dev.baton.integration.torture;

import dev.baton.election.Election;
import dev.baton.session.Grant;
import java.time.Duration;

/** A candidate that raises a counter while it is master, and then resigns. */
final class ElectionWork implements Work {
    static final String RECIPE = "election";

    private final Context context;
    private final Election election;
    private final Holder holder;

    ElectionWork(Context context) {
        this.context = context;
        this.holder = new Holder(context, RECIPE, 1, 1);
        // With no takeover delay, the lease alone keeps terms apart.
        this.election = Election.builder(context.session(), context.path(RECIPE))
                .candidateId("slot-" + context.slot())
                .takeoverDelay(Duration.ZERO)
                .rejoinDelay(Duration.ofMillis(300))
                .join();
    }

    @Override
    public boolean step() throws Exception {
        Grant term = election.awaitLeadership(context.timeout());
        try {
            long now = System.nanoTime();
            return holder.keep(term, now, now) && holder.increment(term);
        } finally {
            election.resign();
        }
    }

    @Override
    public void finish() {
        election.close();
    }
}
