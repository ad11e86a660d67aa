package dev.baton.election;

import static dev.baton.election.Cast.WAIT;
import static dev.baton.election.Cast.eventually;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.session.EndReason;
import dev.baton.session.Grant;
import dev.baton.session.SessionManager;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.ZooKeeperExtension;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Runs the examples of docs/election.md. */
@ExtendWith(ZooKeeperExtension.class)
@Execution(ExecutionMode.CONCURRENT)
class ElectionExamplesTest {
    private final List<Long> invoiceRuns = new CopyOnWriteArrayList<>();

    @Test
    void scheduledJobRunsOnOneNodeAndMovesWhenThatStops(LocalZooKeeper zooKeeper) throws Exception {
        try (SessionManager one = connect(zooKeeper);
                SessionManager two = connect(zooKeeper);
                Election first = startBilling(one, "node-1")) {
            long firstToken = first.awaitLeadership(WAIT).token();
            try (Election second = startBilling(two, "node-2")) {
                eventually(() -> second.state() == CandidateState.STANDBY && invoiceRuns.size() >= 2);
                assertThat(invoiceRuns).containsOnly(firstToken);

                first.close();
                long secondToken = second.awaitLeadership(WAIT).token();
                eventually(() -> invoiceRuns.contains(secondToken));
                assertThat(invoiceRuns).isSorted();
            }
        }
    }

    private Election startBilling(SessionManager session, String nodeName) {
        Election election = Election.builder(session, "/elections/billing")
                .candidateId(nodeName)
                .runWhileLeader(term -> {
                    while (term.isValid()) {
                        sendInvoices(term.token());
                        Thread.sleep(1_000);
                    }
                })
                .join();
        return election;
    }

    @Test
    void ownSchedulerSkipsTheJobOnAStandby(LocalZooKeeper zooKeeper) throws Exception {
        ScheduledExecutorService scheduler = Executors.newSingleThreadScheduledExecutor();
        try (SessionManager session = connect(zooKeeper);
                Election other = Election.builder(session, "/elections/cron").join();
                Election election = afterItLeads(other, session)) {
            Runnable job = () -> election.leadership().ifPresent(term -> sendInvoices(term.token()));
            scheduler.scheduleAtFixedRate(job, 0, 1, SECONDS);

            scheduler.submit(job).get();
            assertThat(invoiceRuns).isEmpty();
            other.close();
            eventually(() -> !invoiceRuns.isEmpty());
        } finally {
            scheduler.shutdownNow();
        }
    }

    private static Election afterItLeads(Election master, SessionManager session) throws InterruptedException {
        master.awaitLeadership(WAIT);
        return Election.builder(session, "/elections/cron").join();
    }

    @Test
    void listenerStartsAndStopsAServiceThatAnObserverFinds(LocalZooKeeper zooKeeper) throws Exception {
        AtomicBoolean serving = new AtomicBoolean();
        try (SessionManager session = connect(zooKeeper)) {
            Election election = Election.builder(session, "/elections/gateway")
                    .data("10.0.0.7:8080")
                    .listener(new ElectionListener() {
                        @Override
                        public void elected(Grant term) {
                            serving.set(true);
                        }

                        @Override
                        public void revoked(EndReason reason) {
                            serving.set(false);
                        }
                    })
                    .join();
            eventually(serving::get);

            ElectionObserver observer = Election.observe(session, "/elections/gateway");
            MasterView view = observer.awaitKnown(Duration.ofSeconds(30));
            Optional<String> address = view.master().map(Master::data);

            assertThat(address).contains("10.0.0.7:8080");
            election.close();
            assertThat(serving).isFalse();
        }
    }

    private void sendInvoices(long token) {
        invoiceRuns.add(token);
    }

    private static SessionManager connect(LocalZooKeeper zooKeeper) {
        return SessionManager.builder(zooKeeper.connectString()).build();
    }
}
