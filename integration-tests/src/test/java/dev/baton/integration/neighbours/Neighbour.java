package dev.baton.integration.neighbours;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.locks.FairLock;
import dev.baton.locks.Hold;
import dev.baton.session.SessionEvent;
import dev.baton.session.SessionManager;
import dev.baton.session.Writes;
import dev.baton.session.internal.client.Core;
import dev.baton.testkit.ChildJvm;
import dev.baton.testkit.Link;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeoutException;

/** Holds a lock in a JVM of 128 MB while a {@link Load} runs on the same session. The load must not disturb either. */
final class Neighbour {
    static final Duration WAIT = Duration.ofSeconds(100);

    /** The least timeout for which the slowest link is covered. */
    private static final Duration SESSION_TIMEOUT = Duration.ofSeconds(10);

    private static final String UNDISTURBED = "verdict: valid true, events []";

    /** A class with a constructor that takes nothing. It runs in the child JVM, and may assert there. */
    interface Load {
        /** The session's callbacks wait while {@code callbacksMayRun} is incomplete, and it starts out that way. */
        void run(SessionManager session, String path, CompletableFuture<Void> callbacksMayRun) throws Exception;
    }

    private Neighbour() {}

    static void assertUndisturbedBy(Class<? extends Load> load, Link link, int megabits, String path)
            throws InterruptedException, TimeoutException {
        link.limitBandwidth(megabits * 1_000_000L);
        List<String> options =
                List.of("-Xmx128m", "-XX:+ExitOnOutOfMemoryError", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");
        try (ChildJvm child = ChildJvm.start(options, Neighbour.class, load.getName(), link.connectString(), path)) {
            assertThat(child.awaitLine("verdict", WAIT)).isEqualTo(UNDISTURBED);
        }
    }

    public static void main(String[] args) throws Exception {
        Load load = Class.forName(args[0])
                .asSubclass(Load.class)
                .getDeclaredConstructor()
                .newInstance();
        CompletableFuture<Void> callbacksMayRun = new CompletableFuture<>();
        ExecutorService callbacks = Executors.newFixedThreadPool(16);
        SessionManager session = SessionManager.builder(args[1])
                .sessionTimeout(SESSION_TIMEOUT)
                .callbackExecutor(task -> callbacks.execute(() -> {
                    callbacksMayRun.join();
                    task.run();
                }))
                .build();
        Hold hold = FairLock.of(session, args[2] + "/held").acquire(WAIT);
        List<SessionEvent.Type> events = new CopyOnWriteArrayList<>();
        Core.of(session).onEvent((type, id) -> events.add(type));
        try {
            load.run(session, args[2], callbacksMayRun);
            hold.write(Writes.transaction().check(args[2], -1), WAIT);
            System.out.println("verdict: valid " + hold.isValid() + ", events " + events);
        } catch (Exception | AssertionError e) {
            e.printStackTrace();
            System.out.println("verdict: " + e.toString().replace('\n', ' '));
        }
        Runtime.getRuntime().halt(0);
    }
}
