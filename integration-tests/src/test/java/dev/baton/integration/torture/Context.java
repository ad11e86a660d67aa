package dev.baton.integration.torture;

import dev.baton.session.DeadlineExceededException;
import dev.baton.session.GrantLostException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.SessionManager;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeoutException;
import org.apache.zookeeper.KeeperException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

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
    private static final Logger LOG = LoggerFactory.getLogger(Context.class);
    private static final List<Class<? extends Exception>> EXPLAINED_BY_FAULTS = List.of(
            DeadlineExceededException.class,
            OutcomeUnknownException.class,
            GrantLostException.class,
            TimeoutException.class,
            KeeperException.ConnectionLossException.class,
            KeeperException.SessionExpiredException.class,
            KeeperException.SessionMovedException.class);

    /** Takes the round's directory, its name, its slot, the root path, the servers, the session timeout and a seed. */
    static Context open(String[] args) throws IOException {
        Journal journal = new Journal(Path.of(args[0]), args[1]);
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            LOG.error("{} died", thread.getName(), error);
            journal.problem(thread.getName() + " died of " + error);
        });
        SessionManager session = SessionManager.builder(args[4])
                .sessionTimeout(Duration.parse(args[5]))
                .clientName(args[1])
                .build();
        session.addListener(event -> LOG.info("{} at {}", event.type(), System.nanoTime()));
        Random random = new Random(Long.parseLong(args[6]));
        return new Context(
                args[1], Integer.parseInt(args[2]), args[3], session, journal, random, new SynchronousQueue<>());
    }

    /** Rests, and does one step. An error that no fault explains is a problem. */
    boolean attempt(Work work) {
        try {
            rest(oneIn(3) ? 1500 : 100);
            return work.step();
        } catch (Exception e) {
            if (EXPLAINED_BY_FAULTS.stream().noneMatch(type -> type.isInstance(Client.cause(e)))) {
                LOG.error("No fault explains this error", e);
                journal.problem(Thread.currentThread().getName() + " threw " + e);
            }
            return false;
        }
    }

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
