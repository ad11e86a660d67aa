package dev.baton.session.internal.line;

import dev.baton.session.Participant;
import dev.baton.session.ReleaseOutcome;
import dev.baton.session.internal.client.BlockingClient;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.recipe.ReleaseRequest;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The holder with one token among a recipe's participants, and the two ways in which an operator ends its hold. */
public record NamedHolder(Core core, Deadline deadline, LineListing.@Nullable Entry holder) {
    /** A recipe's way to list its participants. */
    public interface Listing {
        List<Participant> within(Duration timeout) throws InterruptedException;
    }

    public static NamedHolder find(Core core, Listing participants, long token, Duration timeout)
            throws InterruptedException {
        Deadline deadline = Deadline.after(timeout);
        Participant holder = participants.within(timeout).stream()
                .filter(each -> each.isHolder() && each.token() == token)
                .findAny()
                .orElse(null);
        return new NamedHolder(core, deadline, (LineListing.Entry) holder);
    }

    public ReleaseOutcome ask() throws InterruptedException {
        if (holder == null) {
            return ReleaseOutcome.NOT_HELD;
        }
        // Another library would not answer, and its users may rely on the node's data.
        return holder.isBatons() ? ReleaseRequest.ask(core, holder.path(), deadline) : ReleaseOutcome.NO_ANSWER;
    }

    /** The node's name is unique, so this cannot hit a successor. */
    public boolean delete() throws InterruptedException {
        return holder != null
                && new BlockingClient(core, deadline)
                        .write(Request.write(Op.delete(holder.path())))
                        .isOk();
    }
}
