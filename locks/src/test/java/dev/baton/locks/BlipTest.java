package dev.baton.locks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.session.SessionEvent;
import dev.baton.session.SessionManager;
import dev.baton.testkit.Link;
import dev.baton.testkit.LocalZooKeeper;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With a session timeout of 10 s, these faults must cost nothing. */
class BlipTest extends LockTestBase {
    @ParameterizedTest
    @ValueSource(ints = {1_000, 3_000})
    void aBlipKeepsTheHoldAndThePlaceInLine(int millis, Link link) throws Exception {
        SessionManager session = session(link, 10);
        survive(session, () -> link.blip(Duration.ofMillis(millis)));
    }

    @Test
    void restartingTheHoldersServerKeepsTheHold() throws Exception {
        try (LocalZooKeeper ensemble = LocalZooKeeper.ensemble(3);
                Link link = ensemble.newLink();
                SessionManager session = session(link, 10)) {
            zooKeeper = ensemble;
            survive(session, () -> ensemble.restart(ensemble.serverOf(link.sessionId())));
        }
    }

    @Test
    void aSilentlyDeadServerIsLeftInTime() throws Exception {
        try (LocalZooKeeper ensemble = LocalZooKeeper.ensemble(3);
                Link link = ensemble.newLink();
                SessionManager session = session(link, 10)) {
            zooKeeper = ensemble;
            survive(session, () -> link.blackhole(ensemble.serverOf(link.sessionId())));
        }
    }

    private void survive(SessionManager session, Runnable fault) throws Exception {
        List<SessionEvent.Type> events = new CopyOnWriteArrayList<>();
        FairLock lock = FairLock.of(session, path);
        Hold hold = lock.acquire(LONG);
        CompletableFuture<Hold> next = queue(lock);
        // A new session's first lease is longer than any later one, so wait until it has run down to the usual.
        eventually(() -> hold.timeLeft().compareTo(Duration.ofMillis(6_500)) < 0);
        session.addListener(event -> events.add(event.type()));
        long oldLeaseEnds = System.nanoTime() + hold.timeLeft().toNanos();

        fault.run();

        eventually(() -> !hold.isValid()
                || (events.contains(SessionEvent.Type.RESUMED)
                        && System.nanoTime() + hold.timeLeft().toNanos() - oldLeaseEnds > TimeUnit.SECONDS.toNanos(3)));
        assertThat(hold.isValid()).isTrue();
        assertThat(events).containsOnly(SessionEvent.Type.SUSPENDED, SessionEvent.Type.RESUMED);
        hold.close();
        assertThat(get(next).isValid()).isTrue();
    }
}
