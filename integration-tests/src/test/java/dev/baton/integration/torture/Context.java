package dev.baton.integration.torture;

import dev.baton.session.SessionManager;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.SynchronousQueue;

/**
 * What the work in one client's process shares. Thread-safe.
 *
 * @param clinging an exclusive grant that is taken from here is kept for as long as it is valid
 */
record Context(
        String process,
        int slot,
        String root,
        SessionManager session,
        Journal journal,
        Random random,
        SynchronousQueue<Event.Held> clinging) {
    String path(String recipe) {
        return root + "/" + recipe;
    }

    boolean oneIn(int chances) {
        return random.nextInt(chances) == 0;
    }

    void rest(int mostMillis) throws InterruptedException {
        Thread.sleep(random.nextInt(mostMillis));
    }

    /** Often short, so that callers give up at awkward moments. */
    Duration timeout() {
        return Duration.ofMillis(oneIn(5) ? random.nextInt(1, 200) : 10_000);
    }

    /** Changes when the session is replaced. */
    long sessionNumber() {
        return session.curator().getZookeeperClient().getInstanceIndex();
    }

    /** Completes once a request has been to the ensemble's leader and back, which a fault may prevent for good. */
    CompletableFuture<Void> probe() throws Exception {
        CompletableFuture<Void> answered = new CompletableFuture<>();
        session.curator()
                .sync()
                .inBackground((client, event) -> {
                    if (event.getResultCode() == 0) {
                        answered.complete(null);
                    }
                })
                .forPath("/");
        return answered;
    }
}
