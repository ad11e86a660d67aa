package dev.baton.queues;

import dev.baton.session.DeadlineExceededException;
import dev.baton.session.EndReason;
import dev.baton.session.Grant;
import dev.baton.session.GrantLostException;
import dev.baton.session.internal.client.BlockingClient;
import dev.baton.session.internal.line.Contender;
import dev.baton.session.internal.line.LineListing;
import dev.baton.session.internal.line.TimeoutCause;
import dev.baton.session.internal.recipe.ForwardingGrant;
import dev.baton.session.internal.recipe.LeasedGrant;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Text;
import dev.baton.session.internal.wire.Errors;
import java.time.Duration;

/**
 * A place in a {@link TurnQueue}. Once it is first it has the turn, and keeps everyone behind it waiting until it is
 * closed. It is lost with its session.
 *
 * <p>Thread-safe.
 */
public final class Ticket implements AutoCloseable {
    private final TurnQueue queue;
    private final String label;
    private final Contender contender;

    Ticket(TurnQueue queue, String label, Contender contender) {
        this.queue = queue;
        this.label = label;
        this.contender = contender;
    }

    public String label() {
        return label;
    }

    /**
     * How many are ahead of this ticket, so 0 when it is first.
     *
     * @throws GrantLostException if it has left the queue or lost its place
     */
    public int position(Duration timeout) throws InterruptedException {
        int position = LineListing.names(new BlockingClient(queue.core, Deadline.after(timeout)).synced(), queue.path)
                .indexOf(contender.name());
        if (contender.granted().isDone() && !turn().isValid()) {
            throw turn().lost();
        }
        if (position < 0) {
            throw Errors.lost(toString(), EndReason.NODE_DELETED);
        }
        return position;
    }

    /**
     * Waits for the turn. After a timeout or an interrupt the ticket keeps its place, and this can be called again.
     *
     * @throws DeadlineExceededException naming whose turn it is
     * @throws GrantLostException if the ticket has been closed, or its place or its turn was lost
     */
    public Grant awaitTurn(Duration timeout) throws InterruptedException {
        Deadline deadline = Deadline.after(timeout);
        String why = TimeoutCause.await(
                queue.core, contender.granted(), deadline, client -> LineListing.list(client, queue.path, 1));
        if (why != null) {
            queue.meters.timedOut();
            throw new DeadlineExceededException("No turn at " + queue.path + " within " + deadline + ": " + why);
        }
        LeasedGrant turn = turn();
        if (!turn.isValid()) {
            throw turn.lost();
        }
        return new ForwardingGrant(turn);
    }

    /** Ends the turn, or leaves the queue. It never waits or throws, and is safe to repeat. */
    @Override
    public void close() {
        contender.leave();
    }

    private LeasedGrant turn() {
        if (contender.granted().isCancelled()) {
            throw Errors.lost(toString(), EndReason.RELEASED);
        }
        return Futures.valueOf(contender.granted());
    }

    @Override
    public String toString() {
        return "The ticket " + Text.quote(label) + " at " + queue.path;
    }
}
