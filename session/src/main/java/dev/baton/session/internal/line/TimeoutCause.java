package dev.baton.session.internal.line;

import dev.baton.session.BatonException;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.Participant;
import dev.baton.session.SessionState;
import dev.baton.session.internal.client.BlockingClient;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Text;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds out who holds a lock, for the message of a wait that times out. It asks shortly before the deadline, because
 * afterwards there is no time left.
 */
public final class TimeoutCause {
    private static final Duration LOOKUP_TIME = Duration.ofMillis(250);

    /** Finds the holders. */
    public interface Lookup {
        List<Participant> holders(BlockingClient client) throws InterruptedException;
    }

    private TimeoutCause() {}

    /** Waits for the future. Returns null if it is done in time, and otherwise why not, as a clause. */
    public static @Nullable String await(Core core, Future<?> future, Deadline deadline, Lookup lookup)
            throws InterruptedException {
        if (deadline.leaving(LOOKUP_TIME).await(future)) {
            return null;
        }
        String why = find(core, deadline, lookup);
        return deadline.await(future) ? null : why;
    }

    private static String find(Core core, Deadline deadline, Lookup lookup) throws InterruptedException {
        String disconnected = "not connected to ZooKeeper";
        if (core.state() != SessionState.CONNECTED) {
            return disconnected;
        }
        try {
            List<Participant> holders = lookup.holders(new BlockingClient(core, deadline));
            return holders.isEmpty()
                    ? "nobody was found holding it"
                    : holders.stream()
                            .map(holder -> Text.quote(holder.label()) + " (token " + holder.token() + ")")
                            .collect(Collectors.joining(", ", "held by ", ""));
        } catch (DeadlineExceededException e) {
            return core.state() == SessionState.CONNECTED ? "ZooKeeper did not answer in time" : disconnected;
        } catch (BatonException e) {
            return "its holder is unknown (" + e.getMessage() + ")";
        }
    }
}
