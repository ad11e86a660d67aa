package dev.baton.integration.peers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.baton.election.CandidateState;
import dev.baton.election.Election;
import dev.baton.session.EndReason;
import dev.baton.session.Grant;
import dev.baton.session.GrantLostException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.SessionManager;
import dev.baton.session.Writes;
import dev.baton.testkit.Link;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.SeenRequest;
import dev.baton.testkit.ZooKeeperExtension;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.curator.framework.recipes.leader.LeaderLatch;
import org.apache.curator.framework.recipes.leader.Participant;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Candidates beside Curator's own {@link LeaderLatch}. */
@ExtendWith(ZooKeeperExtension.class)
@Execution(ExecutionMode.CONCURRENT)
class LeaderLatchTest {
    private static final Duration WAIT = Duration.ofSeconds(60);
    private static final Duration BRIEF = Duration.ofMillis(100);

    private record Instance(String id, BooleanSupplier leads, AutoCloseable stop) {}

    private final String path = "/elections/" + UUID.randomUUID();
    private final Deque<AutoCloseable> opened = new ArrayDeque<>();
    private final List<Instance> fleet = new CopyOnWriteArrayList<>();
    private final List<String> overlaps = new CopyOnWriteArrayList<>();
    private String latchPath = "/latches/" + UUID.randomUUID();
    private LocalZooKeeper zooKeeper;

    @BeforeEach
    void lookForOverlaps(LocalZooKeeper zooKeeper) {
        this.zooKeeper = zooKeeper;
        ScheduledExecutorService checker = Executors.newSingleThreadScheduledExecutor();
        checker.scheduleWithFixedDelay(this::check, 0, 1, TimeUnit.MILLISECONDS);
        opened.push(checker::shutdownNow);
    }

    private void check() {
        List<Instance> leaders = leaders();
        // The first still leads after the second was seen to, so they did at one moment.
        if (leaders.size() > 1 && leaders.get(0).leads().getAsBoolean()) {
            overlaps.add(leaders.get(0).id() + " beside " + leaders.get(1).id());
        }
    }

    @AfterEach
    void close() throws Exception {
        for (Instance instance : fleet) {
            instance.stop().close();
        }
        for (AutoCloseable each : opened) {
            each.close();
        }
        assertThat(overlaps).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFleetHasOneLeaderThroughoutARollOutAndBack(boolean onOnePath) throws Exception {
        latchPath = onOnePath ? path : latchPath;
        for (int i = 0; i < 3; i++) {
            fleet.add(oldLatch("old-" + i));
        }
        replaceEach("beside", this::besideLatch);
        replaceEach("alone", id -> instance(candidate(id, options -> options)));
        replaceEach("beside-again", this::besideLatch);
        replaceEach("old-again", this::oldLatch);
    }

    /** As a rolling deploy does, but leader first: it starts one, stops one, and waits for there to be a leader. */
    private void replaceEach(String version, Function<String, Instance> start) throws Exception {
        List<Instance> outdated = new ArrayList<>(fleet);
        while (!outdated.isEmpty()) {
            fleet.add(start.apply(version + "-" + outdated.size()));
            Instance leader = awaitLeader();
            Instance next = outdated.contains(leader) ? leader : outdated.get(0);
            outdated.remove(next);
            fleet.remove(next);
            next.stop().close();
            awaitLeader();
        }
        assertThat(awaitLeader().id()).startsWith(version);
    }

    @Test
    void aLatchListsTheCandidateAndWaitsUntilItsTaskHasStopped() throws Exception {
        CountDownLatch mayStop = new CountDownLatch(1);
        CompletableFuture<Void> started = new CompletableFuture<>();
        SessionManager session = session(zooKeeper.newLink());
        Election election = Election.builder(session, path)
                .candidateId("new:8080")
                .besideLeaderLatch(latchPath)
                .stepDownTimeout(WAIT)
                .runWhileLeader(term -> {
                    started.complete(null);
                    term.whenEnded().toCompletableFuture().join();
                    while (mayStop.getCount() > 0) {
                        Thread.interrupted();
                        LockSupport.parkNanos(1_000_000);
                    }
                })
                .join();
        assertThat(started).succeedsWithin(WAIT);
        LeaderLatch latch = latch("old:8080");
        opened.push(latch);
        assertThat(latch.getParticipants())
                .containsExactly(new Participant("new:8080", true), new Participant("old:8080", false));

        election.resign();
        assertThat(latch.await(500, TimeUnit.MILLISECONDS)).isFalse();
        mayStop.countDown();
        assertThat(latch.await(60, TimeUnit.SECONDS)).isTrue();
        eventually(() -> election.state() == CandidateState.STANDBY);
    }

    @Test
    void aCandidateThatIsCutOffStopsBeforeTheLatchLeads() throws Exception {
        Link link = zooKeeper.newLink();
        SessionManager session = SessionManager.builder(link.connectString())
                .sessionTimeout(Duration.ofSeconds(4))
                .build();
        opened.push(session);
        Election election =
                Election.builder(session, path).besideLeaderLatch(latchPath).join();
        Grant term = election.awaitLeadership(WAIT);
        LeaderLatch latch = latch("old");
        opened.push(latch);

        link.blackhole();
        assertThat(latch.await(60, TimeUnit.SECONDS)).isTrue();
        assertThat(term.isValid()).isFalse();
        link.heal();
        eventually(() -> election.state() == CandidateState.STANDBY);
    }

    @Test
    void forcingOutAMasterThatIsCutOffFreesTheLatch() throws Exception {
        Link link = zooKeeper.newLink();
        SessionManager cutOff = SessionManager.builder(link.connectString())
                .sessionTimeout(WAIT)
                .build();
        opened.push(cutOff);
        opened.push(link::heal);
        Grant term = Election.builder(cutOff, path)
                .besideLeaderLatch(latchPath)
                .takeoverDelay(BRIEF)
                .join()
                .awaitLeadership(WAIT);
        Election standby = candidate("standby", options -> options.besideLeaderLatch(latchPath));
        link.blackhole();

        assertThat(Election.forceStepDown(session(zooKeeper.newLink()), path, term.token(), WAIT))
                .isTrue();

        assertThat(zooKeeper.client().getChildren().forPath(latchPath)).hasSize(1);
        assertThat(standby.awaitLeadership(WAIT).token()).isGreaterThan(term.token());
    }

    @Test
    void aTermRestsOnItsPlaceInTheLatch() throws Exception {
        Link link = zooKeeper.newLink();
        CompletableFuture<SeenRequest> lost = link.loseReply(
                seen -> seen.isWrite() && seen.paths().stream().anyMatch(node -> node.endsWith("-latch-")));
        zooKeeper.client().create().creatingParentsIfNeeded().forPath(latchPath);
        Grant term = Election.builder(session(link), path)
                .besideLeaderLatch(latchPath)
                .join()
                .awaitLeadership(WAIT);
        assertThat(lost).isDone();
        List<String> nodes = zooKeeper.client().getChildren().forPath(latchPath);
        assertThat(nodes).hasSize(1);

        // The write goes out before the candidate can hear of the deletion, so only the server can refuse it.
        link.holdReplies();
        zooKeeper.client().delete().forPath(latchPath + "/" + nodes.get(0));
        assertThatThrownBy(() ->
                        term.write(Writes.transaction().create(path + "-late", new byte[0]), Duration.ofSeconds(1)))
                .isInstanceOf(OutcomeUnknownException.class);
        link.heal();
        assertThat(term.whenEnded()).succeedsWithin(WAIT).isEqualTo(EndReason.NODE_DELETED);
        assertThatThrownBy(() -> term.write(Writes.transaction().check(path, -1), WAIT))
                .isInstanceOf(GrantLostException.class);
        assertThat(zooKeeper.client().checkExists().forPath(path + "-late")).isNull();
    }

    @Test
    void pathsThatLieOneBelowTheOtherAreRefused() {
        Election.Builder builder = Election.builder(session(zooKeeper.newLink()), "/a/b");
        assertThatThrownBy(() -> builder.besideLeaderLatch("/a")).isInstanceOf(InvalidInputException.class);
        assertThatThrownBy(() -> builder.besideLeaderLatch("/a/b/c")).isInstanceOf(InvalidInputException.class);
    }

    @Test
    void theManualsExampleStandsBehindAnOldLatch() throws Exception {
        latchPath = "/billing/leader";
        Instance old = oldLatch("old");
        SessionManager session = session(zooKeeper.newLink());
        String nodeName = "new";

        Election election = Election.builder(session, "/elections/billing")
                .candidateId(nodeName)
                .besideLeaderLatch("/billing/leader")
                .join();

        eventually(() -> election.state() == CandidateState.STANDBY);
        old.stop().close();
        election.awaitLeadership(WAIT);
    }

    private Instance oldLatch(String id) {
        LeaderLatch latch = latch(id);
        return new Instance(id, latch::hasLeadership, latch);
    }

    private LeaderLatch latch(String id) {
        LeaderLatch latch = new LeaderLatch(zooKeeper.client(), latchPath, id);
        try {
            latch.start();
        } catch (Exception e) {
            throw new AssertionError(e);
        }
        eventually(() -> latch.getOurPath() != null);
        return latch;
    }

    private Instance besideLatch(String id) {
        return instance(candidate(id, options -> options.besideLeaderLatch(latchPath)));
    }

    private Election candidate(String id, UnaryOperator<Election.Builder> options) {
        Election election = options.apply(Election.builder(session(zooKeeper.newLink()), path))
                .candidateId(id)
                .takeoverDelay(BRIEF)
                .join();
        eventually(() -> election.state() == CandidateState.STANDBY
                || election.leadership().isPresent());
        return election;
    }

    private static Instance instance(Election election) {
        return new Instance(election.candidateId(), () -> election.leadership().isPresent(), election);
    }

    private SessionManager session(Link link) {
        SessionManager session = SessionManager.builder(link.connectString()).build();
        opened.push(session);
        return session;
    }

    private List<Instance> leaders() {
        return fleet.stream().filter(each -> each.leads().getAsBoolean()).toList();
    }

    private Instance awaitLeader() {
        List<Instance> leaders = await().atMost(WAIT)
                .pollInterval(Duration.ofMillis(10))
                .until(this::leaders, found -> !found.isEmpty());
        check();
        return leaders.get(0);
    }

    private static void eventually(Callable<Boolean> condition) {
        await().atMost(WAIT).pollInterval(Duration.ofMillis(10)).until(condition);
    }
}
