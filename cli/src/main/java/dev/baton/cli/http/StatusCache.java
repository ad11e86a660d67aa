package dev.baton.cli.http;

import dev.baton.cli.status.Status;
import dev.baton.cli.status.StatusSearch;
import dev.baton.session.BatonException;
import dev.baton.session.SessionManager;
import dev.baton.session.SessionState;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Text;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** Shares searches among the page's viewers: one runs at a time, only on demand, and its result serves for a while. */
final class StatusCache {
    private static final Duration FRESH_FOR = Duration.ofSeconds(1);

    /** The last status that could be read, and why there is no newer one. One of the two is present. */
    record View(@Nullable Status status, @Nullable String error) {}

    private final SessionManager session;
    private final String path;
    private final Duration timeout;
    private final ExecutorService searcher = Executors.newSingleThreadExecutor();
    private CompletableFuture<View> latest = CompletableFuture.completedFuture(new View(null, ""));
    private volatile Deadline freshUntil = Deadline.after(Duration.ZERO);
    private volatile @Nullable Status lastRead;

    StatusCache(SessionManager session, String path, Duration timeout) {
        this.session = session;
        this.path = path;
        this.timeout = timeout;
    }

    synchronized CompletableFuture<View> view() {
        if (session.state() != SessionState.CONNECTED) {
            return CompletableFuture.completedFuture(
                    new View(lastRead, "Cut off from ZooKeeper: the session is " + Text.tag(session.state())));
        }
        if (latest.isDone() && freshUntil.nanosLeft() == 0) {
            latest = CompletableFuture.supplyAsync(this::search, searcher);
        }
        return latest;
    }

    private View search() {
        long start = System.nanoTime();
        try {
            lastRead = StatusSearch.run(session, path, StatusSearch.DEFAULT_LIMIT, timeout);
            return new View(lastRead, null);
        } catch (BatonException | InterruptedException e) {
            return new View(lastRead, String.valueOf(e.getMessage()));
        } finally {
            // A slow search is kept for longer, so that an open page does not keep the servers busy with a large tree.
            freshUntil = Deadline.after(FRESH_FOR.plusNanos(System.nanoTime() - start));
        }
    }
}
