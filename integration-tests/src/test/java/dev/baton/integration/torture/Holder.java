package dev.baton.integration.torture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.baton.integration.torture.Event.Held;
import dev.baton.integration.torture.Event.Increment;
import dev.baton.integration.torture.Event.Outcome;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.Grant;
import dev.baton.session.GrantLostException;
import dev.baton.session.Writes;
import java.util.concurrent.CompletableFuture;

/** Uses a grant, and records when it was valid. */
record Holder(Context context, String recipe, int weight, int limit) {
    /** A holder asks rather than waits to be told, since {@code isValid()} is what is on trial. */
    private static final long SAMPLE_MILLIS = 25;

    private static final long RECORD_EVERY = MILLISECONDS.toNanos(250);
    private static final long LONGEST_CLING = SECONDS.toNanos(12);

    /** Keeps the grant for a moment. Returns whether it was ever seen valid. */
    boolean keep(Grant grant, long asked, long placed) throws Exception {
        long from = System.nanoTime();
        long leaveAt = from + MILLISECONDS.toNanos(context.random().nextInt(200));
        // A holder that lets go on time never tries the lease, so half of them hold on while ZooKeeper is out of reach.
        CompletableFuture<Void> reached = context.oneIn(2) ? context.probe() : CompletableFuture.completedFuture(null);
        Held proven = null;
        Held recorded = null;
        for (long now = System.nanoTime(); grant.isValid(); now = System.nanoTime()) {
            proven = new Held(
                    context.process(), recipe, weight, limit, grant.token(), asked, Math.min(placed, from), from, now);
            if (proven.excludesAll() && context.clinging().offer(proven)) {
                reached = new CompletableFuture<>();
            }
            if (now > leaveAt && (reached.isDone() || now - from > LONGEST_CLING)) {
                break;
            }
            if (recorded == null || now - recorded.until() > RECORD_EVERY) {
                context.journal().add(proven);
                recorded = proven;
            }
            Thread.sleep(SAMPLE_MILLIS);
        }
        if (proven != null) {
            context.journal().add(proven);
        }
        return proven != null;
    }

    /** Adds one to the recipe's counter. It never asks whether the grant is valid: refusing is the fence's job. */
    boolean increment(Grant grant) throws Exception {
        String path = counterPath(context.root(), recipe);
        long value =
                Long.parseLong(new String(context.session().curator().getData().forPath(path), UTF_8)) + 1;
        context.rest(150);
        note(value, Outcome.STARTED);
        try {
            grant.write(Writes.transaction().setData(path, Long.toString(value).getBytes(UTF_8)), context.timeout());
        } catch (GrantLostException | DeadlineExceededException e) {
            note(value, Outcome.REFUSED);
            return false;
        }
        note(value, Outcome.APPLIED);
        return true;
    }

    static String counterPath(String root, String recipe) {
        return root + "/total-of-" + recipe;
    }

    private void note(long value, Outcome outcome) {
        context.journal().add(new Increment(context.process(), recipe, value, outcome));
    }
}
