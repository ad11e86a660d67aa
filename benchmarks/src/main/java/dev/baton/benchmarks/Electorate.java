package dev.baton.benchmarks;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.baton.election.CandidateState;
import dev.baton.election.Election;
import dev.baton.election.ElectionListener;
import dev.baton.session.EndReason;
import dev.baton.session.Grant;
import dev.baton.session.SessionManager;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.recipes.leader.LeaderLatch;
import org.apache.curator.framework.recipes.leader.LeaderLatchListener;

/** The candidates of one election, each on its own session, in either library. */
final class Electorate implements AutoCloseable {
    enum Library {
        BATON("Baton"),
        CURATOR("LeaderLatch");

        final String label;

        Library(String label) {
            this.label = label;
        }
    }

    /** Which candidate's listener heard that it leads, and when. */
    record Win(int candidate, long nanoTime) {}

    private interface Seat {
        /** Returns once the candidate stands, with the way to leave. */
        AutoCloseable stand() throws Exception;
    }

    private final List<Thread> closers = new ArrayList<>();
    private final Round round;
    private final Library library;
    private final List<Seat> seats = new ArrayList<>();
    private final List<AutoCloseable> standing = new ArrayList<>();
    private final BlockingQueue<Win> wins = new LinkedBlockingQueue<>();

    Electorate(Round round, Library library) {
        this.round = round;
        this.library = library;
    }

    /** All at once, since ZooKeeper's client takes 100 ms to close. */
    @Override
    public void close() {
        closers.forEach(Thread::start);
        try {
            for (Thread closer : closers) {
                closer.join();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    void add(String connectString, Duration sessionTimeout) throws Exception {
        int candidate = seats.size();
        Runnable won = () -> wins.add(new Win(candidate, System.nanoTime()));
        Seat seat = library == Library.BATON
                ? baton(connectString, sessionTimeout, won)
                : curator(connectString, sessionTimeout, won);
        seats.add(seat);
        standing.add(seat.stand());
    }

    void leave(int candidate) throws Exception {
        standing.get(candidate).close();
    }

    void standAgain(int candidate) throws Exception {
        standing.set(candidate, seats.get(candidate).stand());
    }

    Win nextWin() throws InterruptedException, TimeoutException {
        Win win = wins.poll(Round.TIMEOUT.toNanos(), NANOSECONDS);
        if (win == null) {
            throw new TimeoutException("Nobody was elected");
        }
        return win;
    }

    private Seat baton(String connectString, Duration timeout, Runnable won) {
        SessionManager session =
                SessionManager.builder(connectString).sessionTimeout(timeout).build();
        closers.add(new Thread(session::close));
        ElectionListener listener = new ElectionListener() {
            @Override
            public void elected(Grant term) {
                won.run();
            }

            @Override
            public void revoked(EndReason reason) {}
        };
        return () -> {
            Election election =
                    Election.builder(session, round.path()).listener(listener).join();
            waitUntil(() -> election.state() == CandidateState.STANDBY || election.state() == CandidateState.MASTER);
            // As for the latch: this comes back after the read that sets the standby's last watch.
            session.curator().checkExists().forPath(round.path());
            return election;
        };
    }

    private Seat curator(String connectString, Duration timeout, Runnable won) throws InterruptedException {
        CuratorFramework client = Servers.connect(Servers.curator(connectString)
                .sessionTimeoutMs((int) timeout.toMillis())
                .connectionTimeoutMs((int) timeout.toMillis())
                .build());
        closers.add(new Thread(client::close));
        LeaderLatchListener listener = new LeaderLatchListener() {
            @Override
            public void isLeader() {
                won.run();
            }

            @Override
            public void notLeader() {}
        };
        return () -> {
            LeaderLatch latch = new LeaderLatch(client, round.path());
            latch.addListener(listener);
            latch.start();
            waitUntil(() -> latch.getOurPath() != null);
            // Two reads in turn come back after the two that the latch still needs to set its watch.
            client.checkExists().forPath(round.path());
            client.checkExists().forPath(round.path());
            return latch;
        };
    }

    private static void waitUntil(BooleanSupplier condition) throws TimeoutException {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start > Round.TIMEOUT.toNanos()) {
                throw new TimeoutException("A candidate did not get to stand");
            }
            LockSupport.parkNanos(100_000);
        }
    }
}
