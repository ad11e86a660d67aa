package dev.baton.election;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.session.BatonException;
import dev.baton.session.EndReason;
import dev.baton.session.Grant;
import dev.baton.session.SessionManager;
import dev.baton.testkit.Link;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.SeenRequest;
import dev.baton.testkit.internal.GhostSession;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.ZKUtil;
import org.apache.zookeeper.data.Stat;

/** One test's election: its path, its candidates on links of their own, and an operator's view of the tree. */
final class Cast implements AutoCloseable {
    static final Duration WAIT = Duration.ofSeconds(30);
    static final Duration LONG_SESSION = Duration.ofSeconds(60);
    static final Duration SHORT_SESSION = Duration.ofSeconds(3);
    static final Duration NEVER = Duration.ofHours(1);

    final String path = "/elections/" + UUID.randomUUID();
    private final LocalZooKeeper zooKeeper;
    private final List<AutoCloseable> resources = new CopyOnWriteArrayList<>();
    private final List<Grant> terms = new ArrayList<>();
    private final List<String> overlaps = new CopyOnWriteArrayList<>();
    private final List<String> disorders = new CopyOnWriteArrayList<>();
    private boolean overlapExpected;

    Cast(LocalZooKeeper zooKeeper) {
        this.zooKeeper = zooKeeper;
    }

    static void eventually(Callable<Boolean> condition) {
        await().atMost(WAIT).pollInSameThread().pollInterval(10, MILLISECONDS).until(condition);
    }

    static void throughout(Duration time, Callable<Boolean> condition) throws Exception {
        long end = System.nanoTime() + time.toNanos();
        do {
            assertThat(condition.call()).isTrue();
            Thread.sleep(10);
        } while (System.nanoTime() - end < 0);
    }

    /** Matches the transactions that win and that give up the master node. */
    Predicate<SeenRequest> masterWrite(SeenRequest.Kind kind) {
        return request -> request.contains(kind) && request.paths().contains(path + "/master");
    }

    <T extends AutoCloseable> T closing(T resource) {
        resources.add(0, resource);
        return resource;
    }

    Member member(String id) {
        return member(id, LONG_SESSION);
    }

    Member member(String id, Duration sessionTimeout) {
        return member(id, session -> session.sessionTimeout(sessionTimeout));
    }

    Member member(String id, UnaryOperator<SessionManager.Builder> options) {
        Link link = closing(zooKeeper.newLink());
        MeterRegistry meters = new SimpleMeterRegistry();
        SessionManager.Builder builder = SessionManager.builder(link.connectString())
                .sessionTimeout(LONG_SESSION)
                .meterRegistry(meters);
        SessionManager session = closing(options.apply(builder).build());
        closing(link::heal);
        return new Member(id, link, session, meters);
    }

    /** A master that cannot hear that its node was deleted by hand does overlap with its successor. */
    void expectOverlap() {
        overlapExpected = true;
    }

    CuratorFramework operator() {
        return zooKeeper.client();
    }

    Stat stat(String child) throws Exception {
        return operator().checkExists().forPath(path + child);
    }

    List<String> children(String child) throws Exception {
        return operator().getChildren().forPath(path + child);
    }

    /** Deletes each node and all below it, in one transaction. */
    void delete(String... children) throws Exception {
        var client = operator().getZookeeperClient().getZooKeeper();
        List<org.apache.zookeeper.Op> deletes = new ArrayList<>();
        for (String child : children) {
            ZKUtil.listSubTreeBFS(client, path + child)
                    .forEach(node -> deletes.add(0, org.apache.zookeeper.Op.delete(node, -1)));
        }
        client.multi(deletes);
    }

    private synchronized void began(Grant term) {
        for (Grant other : terms) {
            // In this order, so that both were valid at the moment of the second look.
            if (term.isValid() && other.isValid() && term.isValid()) {
                overlaps.add(term + " beside " + other);
            }
            if (term.token() <= other.token() && term.isValid()) {
                disorders.add(term + " after " + other);
            }
        }
        terms.add(term);
    }

    @Override
    public void close() throws Exception {
        for (AutoCloseable resource : resources) {
            resource.close();
        }
        assertThat(disorders).as("tokens or callbacks out of order").isEmpty();
        if (!overlapExpected) {
            assertThat(overlaps).as("two masters").isEmpty();
        }
    }

    interface Step {
        void run() throws Exception;
    }

    /** A candidate that records what its listener hears. */
    final class Member implements ElectionListener {
        final String id;
        final Link link;
        final SessionManager session;
        final MeterRegistry meters;
        final List<Grant> terms = new CopyOnWriteArrayList<>();
        final List<EndReason> ends = new CopyOnWriteArrayList<>();
        final List<BatonException> failures = new CopyOnWriteArrayList<>();
        volatile Step onElected = () -> {};
        volatile Step onRevoked = () -> {};
        volatile long electedAt;
        Election election;

        private Member(String id, Link link, SessionManager session, MeterRegistry meters) {
            this.id = id;
            this.link = link;
            this.session = session;
            this.meters = meters;
        }

        Member twinOnSameSession() {
            return new Member(id, link, session, meters);
        }

        Member join() {
            return join(options -> options);
        }

        Member join(UnaryOperator<Election.Builder> options) {
            election = options.apply(Election.builder(session, path)
                            .candidateId(id)
                            .data(id + ":8080")
                            .takeoverDelay(Duration.ofMillis(300))
                            .rejoinDelay(Duration.ofMillis(100))
                            .listener(this))
                    .join();
            return this;
        }

        Member leads() {
            term(1);
            return this;
        }

        Member standsBy() {
            return reaches(CandidateState.STANDBY);
        }

        Member reaches(CandidateState state) {
            eventually(() -> election.state() == state);
            return this;
        }

        /** Waits for this member's nth term. */
        Grant term(int n) {
            eventually(() -> terms.size() >= n);
            return terms.get(n - 1);
        }

        EndReason end(int n) {
            eventually(() -> ends.size() >= n);
            return ends.get(n - 1);
        }

        boolean isMaster() {
            return election.leadership().isPresent();
        }

        /** Makes the client give up a session that the server still holds. */
        void abandonSession() throws Exception {
            GhostSession.leaveBehind(session.curator());
        }

        List<SeenRequest> requestsButHeartbeats() {
            return link.requests().stream().filter(seen -> !seen.isHeartbeat()).toList();
        }

        @Override
        public void elected(Grant term) throws Exception {
            if (terms.size() != ends.size()) {
                disorders.add(id + " was elected twice in a row");
            }
            electedAt = System.nanoTime();
            began(term);
            terms.add(term);
            onElected.run();
        }

        @Override
        public void revoked(EndReason reason) throws Exception {
            if (terms.size() != ends.size() + 1 || terms.get(ends.size()).isValid()) {
                disorders.add(id + " was revoked out of turn");
            }
            ends.add(reason);
            onRevoked.run();
        }

        @Override
        public void failed(BatonException cause) {
            failures.add(cause);
        }
    }
}
