package dev.baton.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.registry.Registration.State;
import dev.baton.registry.internal.model.InstanceJson;
import dev.baton.registry.internal.provider.Provider;
import dev.baton.session.AccessDeniedException;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.SessionManager;
import dev.baton.session.WriteConflictException;
import dev.baton.testkit.Link;
import dev.baton.testkit.SeenRequest;
import dev.baton.testkit.internal.GhostSession;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Stat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Execution(ExecutionMode.CONCURRENT)
class ProviderFaultsTest extends RegistryFixture {
    private static final Duration BRIEFLY = Duration.ofMillis(200);

    private boolean writesToA(SeenRequest request) {
        return request.isWrite() && request.paths().contains(nodeOfA);
    }

    @Test
    void aBlipCostsNoWriteAndNoEvent(Link link) throws Exception {
        SessionManager session = session(link);
        Registration mine = RouteRegistry.of(session, base).register(ORDERS, A, WAIT);
        RouteTable table = RouteRegistry.of(session, base).watchAll(WAIT);
        String cursor = table.snapshot().cursor();
        link.resetCounts();

        cut(link, session);
        eventually(() -> assertThat(table.staleness()).isPositive());
        link.heal();
        eventually(() -> assertThat(table.staleness()).isZero());

        assertThat(writes(link)).isEmpty();
        assertThat(table.changesSince(cursor).cursor()).isEqualTo(cursor);
        assertThat(count("baton.registry.events")).isZero();
        assertThat(mine.state()).isEqualTo(State.REGISTERED);
        outside().delete().forPath(nodeOfA);
        eventually(() -> assertThat(stat(nodeOfA)).isNotNull());
    }

    @Test
    void anExpiredRegistrationComesBackWithItsLatestIntent(Link link) throws Exception {
        SessionManager session = session(link);
        RouteRegistry registry = RouteRegistry.of(session, base);
        Registration mine = registry.register(ORDERS, A, WAIT);
        long old = idOf(session);
        cut(link, session);
        assertThatThrownBy(() -> mine.drain(BRIEFLY)).isInstanceOf(OutcomeUnknownException.class);
        zooKeeper.expire(old);
        link.heal();

        eventually(() -> assertThat(count("baton.registry.reregistrations")).isEqualTo(1));
        assertThat(stat(nodeOfA).getEphemeralOwner()).isEqualTo(idOf(session)).isNotEqualTo(old);
        assertThat(registry.list(WAIT).get(0).endpoints()).containsExactly(A.withDraining(true));
    }

    @Test
    void aGhostSessionsNodeIsReplacedWithNoGap() throws Exception {
        SessionManager session = session();
        RouteRegistry.of(session, base).register(ORDERS, A, WAIT);
        RouteTable table = registry().watchAll(WAIT);
        long ghost = idOf(session);

        GhostSession.leaveBehind(session.curator());
        eventually(() -> assertThat(stat(nodeOfA).getEphemeralOwner()).isNotEqualTo(ghost));
        zooKeeper.expire(ghost);

        registry().register(ORDERS, B, WAIT);
        awaitEndpoints(table, A, B);
        eventually(() -> assertThat(count("baton.registry.events")).isEqualTo(1));
        assertThat(stat(nodeOfA).getEphemeralOwner()).isEqualTo(idOf(session));
        assertThat(outside().getChildren().forPath(ownersOfA)).hasSize(1);
    }

    @Test
    void aRestartTakesOverWithNoGapAndTheOldProviderStops() throws Exception {
        SessionManager before = session();
        Registration old = RouteRegistry.of(before, base).register(ORDERS, A, WAIT);
        RouteTable table = registry().watchAll(WAIT);

        Registration restarted = registry().register(ORDERS, A, WAIT);
        long node = stat(nodeOfA).getCzxid();

        assertThat(old.whenEnded()).succeedsWithin(WAIT).isEqualTo(State.SUPERSEDED);
        assertThatThrownBy(() -> old.drain(WAIT)).isInstanceOf(WriteConflictException.class);
        old.deregister(WAIT);
        before.close();
        restarted.update(A.withWeight(2), WAIT);
        awaitEndpoints(table, A.withWeight(2));
        eventually(() -> assertThat(count("baton.registry.events")).isEqualTo(1));
        assertThat(stat(nodeOfA).getCzxid()).isEqualTo(node);
    }

    @Test
    void aProviderThatWasAwayDoesNotTakeItsIdBack(Link link) throws Exception {
        SessionManager session = session(link);
        Registration old = RouteRegistry.of(session, base).register(ORDERS, A, WAIT);
        Registration restarted = takeOverBehindTheBackOf(link, session);
        zooKeeper.expire(idOf(session));
        link.heal();

        assertThat(old.whenEnded()).succeedsWithin(WAIT).isEqualTo(State.SUPERSEDED);
        assertThat(restarted.state()).isEqualTo(State.REGISTERED);
        assertThat(stat(nodeOfA).getVersion()).isZero();
    }

    @Test
    void aSupersededProviderLeavesItsSuccessorAloneEvenIfItsOwnRecordIsBack(Link link, Link successors)
            throws Exception {
        SessionManager session = session(link);
        Registration old = RouteRegistry.of(session, base).register(ORDERS, A, WAIT);
        String oldRecord = data(nodeOfA);
        cut(link, session);
        registry(successors).register(ORDERS, A.withWeight(9), WAIT);
        successors.cut();
        outside().setData().forPath(nodeOfA, oldRecord.getBytes(UTF_8));
        Stat before = stat(nodeOfA);

        link.heal();

        assertThat(old.whenEnded()).succeedsWithin(WAIT).isEqualTo(State.SUPERSEDED);
        assertThat(stat(nodeOfA)).isEqualTo(before);
        successors.heal();
    }

    private Registration takeOverBehindTheBackOf(Link link, SessionManager session) throws Exception {
        cut(link, session);
        return registry().register(ORDERS, A.withWeight(9), WAIT);
    }

    @Test
    void aDelayedWriteCannotTouchASuccessorEvenAfterADeletionByHand(Link link) throws Exception {
        SessionManager session = session(link);
        Registration old = RouteRegistry.of(session, base).register(ORDERS, A, WAIT);
        settle(session);
        link.blackhole();
        assertThatThrownBy(() -> old.drain(BRIEFLY)).isInstanceOf(OutcomeUnknownException.class);
        outside().delete().forPath(nodeOfA);
        registry().register(ORDERS, A.withWeight(9), WAIT);
        Stat successors = stat(nodeOfA);

        link.heal();

        assertThat(old.whenEnded()).succeedsWithin(WAIT).isEqualTo(State.SUPERSEDED);
        assertThat(stat(nodeOfA)).isEqualTo(successors);
    }

    @Test
    void aRemovalWhoseReplyWasLostSparesTheSuccessor(Link link) throws Exception {
        Registration old = registry(link).register(ORDERS, A, WAIT);
        CompletableFuture<SeenRequest> lost = link.loseReplyAndCut(this::writesToA);
        old.close();
        assertThat(lost).succeedsWithin(WAIT);
        registry().register(ORDERS, A, WAIT);
        Stat successors = stat(nodeOfA);

        link.heal();
        old.deregister(WAIT);

        assertThat(stat(nodeOfA)).isEqualTo(successors);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void eachWriteIsAppliedOnceWhetherItOrItsReplyIsLost(boolean reply, Link link) throws Exception {
        registry().register(ORDERS, B, WAIT);
        RouteRegistry registry = registry(link);
        Supplier<CompletableFuture<SeenRequest>> lose =
                () -> reply ? link.loseReply(this::writesToA) : link.loseRequest(this::writesToA);

        CompletableFuture<SeenRequest> lost = lose.get();
        Registration mine = registry.register(ORDERS, A, WAIT);
        assertThat(lost).isDone();
        assertThat(stat(base + "/orders").getCversion()).isEqualTo(2);

        lost = lose.get();
        mine.drain(WAIT);
        assertThat(lost).isDone();
        assertThat(stat(nodeOfA).getVersion()).isEqualTo(1);
        assertThat(data(nodeOfA)).contains("\"enabled\":false");

        lost = lose.get();
        mine.deregister(WAIT);
        assertThat(lost).isDone();
        assertThat(stat(nodeOfA)).isNull();
        assertThat(stat(ownersOfA)).isNull();
    }

    @Test
    void aRegisterThatTimesOutLeavesNothingBehind(Link link) throws Exception {
        registry().register(ORDERS, B, WAIT);
        SessionManager session = session(link);
        RouteRegistry registry = registry(session, Lifetime.permanent());
        CompletableFuture<SeenRequest> lost = link.loseReplyAndCut(this::writesToA);

        assertThatThrownBy(() -> registry.register(ORDERS, A, Duration.ofSeconds(5)))
                .isInstanceOf(OutcomeUnknownException.class);
        assertThat(lost).isDone();
        assertThat(stat(nodeOfA)).isNotNull();
        assertThatThrownBy(() -> registry.register(ORDERS, C, BRIEFLY)).isInstanceOf(DeadlineExceededException.class);
        assertThatThrownBy(() -> registry.watchAll(BRIEFLY)).isInstanceOf(DeadlineExceededException.class);
        link.heal();

        eventually(() -> assertThat(stat(nodeOfA)).isNull());
        assertThat(link.requests()).noneMatch(request -> request.paths().contains(base + "/orders/c:80"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void editsByHandAreUndone(boolean permanent) throws Exception {
        Registration mine = registry(session(), permanent ? Lifetime.permanent() : Lifetime.session())
                .register(ORDERS, A, WAIT);
        String record = data(nodeOfA);

        for (String edit : List.of("garbage", foreign("elsewhere"), record.replace("\"weight\":1", "\"weight\":3"))) {
            put(nodeOfA, edit);
            eventually(() -> assertThat(data(nodeOfA)).isEqualTo(record));
        }
        outside().delete().deletingChildrenIfNeeded().forPath(base + "-baton");
        mine.drain(WAIT);
        assertThat(outside().getChildren().forPath(ownersOfA)).hasSize(1);
        assertThat(stat(nodeOfA).getEphemeralOwner() == 0).isEqualTo(permanent);
    }

    @Test
    void aTakeoverOutranksAPredecessorWhoseClockIsAhead() throws Exception {
        long ahead = System.currentTimeMillis() + 3_600_000;
        put(nodeOfA, "{\"address\":\"a\",\"port\":80,\"registrationTimeUTC\":" + ahead + "}");

        registry().register(ORDERS, A, WAIT);

        assertThat(InstanceJson.stamp(data(nodeOfA).getBytes(UTF_8)).since()).isGreaterThan(ahead);
    }

    @Test
    void ofProvidersThatRaceForOneIdExactlyOneRemains() throws Exception {
        List<RouteRegistry> registries = List.of(registry(), registry(), registry());
        List<Provider> providers = new ArrayList<>();
        for (int i = 0; i < 9; i++) {
            providers.add(registries.get(i % 3).newProvider(ORDERS, A.withWeight(i)));
            registries.get(i % 3).start(providers.get(i));
        }

        eventually(() -> {
            List<Provider> left = providers.stream()
                    .filter(provider -> provider.state() != State.SUPERSEDED)
                    .toList();
            assertThat(left).hasSize(1);
            assertThat(registries.get(0).list(WAIT).get(0).endpoints())
                    .containsExactly(left.get(0).intent().endpoint());
        });
    }

    @Test
    void aDeniedPathFailsOnceWithNoHotLoop(Link link) throws Exception {
        put(root, "");
        outside().create().withACL(ZooDefs.Ids.READ_ACL_UNSAFE).forPath(base);
        List<ACL> unreadable = List.of(new ACL(ZooDefs.Perms.CREATE, ZooDefs.Ids.ANYONE_ID_UNSAFE));
        outside().create().withACL(unreadable).forPath(root + "/hidden");
        SessionManager session = session(link);

        assertThatThrownBy(() -> RouteRegistry.of(session, base).register(ORDERS, A, WAIT))
                .isInstanceOf(AccessDeniedException.class)
                .hasMessageContaining(base);
        assertThatThrownBy(() -> RouteRegistry.of(session, root + "/hidden").watchAll(WAIT))
                .isInstanceOf(AccessDeniedException.class);
        settle(session);
        assertThat(link.requests().stream().filter(request -> !request.isHeartbeat()))
                .hasSizeLessThan(25);
    }

    @Test
    void aRefusedLoginFailsEachCall() {
        try (SessionManager session = SessionManager.builder(zooKeeper.connectString())
                .configureCurator(curator -> curator.authorization("no-such-scheme", new byte[1]))
                .build()) {
            RouteRegistry registry = RouteRegistry.of(session, base);

            assertThatThrownBy(() -> registry.watchAll(WAIT)).isInstanceOf(AccessDeniedException.class);
            assertThatThrownBy(() -> registry.register(ORDERS, A, WAIT)).isInstanceOf(AccessDeniedException.class);
        }
    }

    @Test
    void anInstanceNodeWithChildrenIsReportedRatherThanRetried() throws Exception {
        put(nodeOfA, foreign("a"));
        put(nodeOfA + "/child", "");
        RouteRegistry registry = registry();

        assertThatThrownBy(() -> registry.register(ORDERS, A, WAIT)).hasMessageContaining("has children");
        assertThatThrownBy(() -> registry.clear(WAIT)).hasMessageContaining("has children");
    }

    @Test
    void credentialsForItsOwnSubtreeSufficeAcrossAnExpiry(Link link) throws Exception {
        SessionManager session =
                session(SessionManager.builder(link.connectString()).digest("shop", "secret"));
        session.curator().create().creatingParentsIfNeeded().forPath(root + "/own");
        session.curator().setACL().withACL(ZooDefs.Ids.READ_ACL_UNSAFE).forPath(root);
        RouteRegistry registry = RouteRegistry.of(session, root + "/own/services");
        Registration mine = registry.register(ORDERS, A, WAIT);
        RouteTable table = registry.watchAll(WAIT);

        link.expireSession();
        eventually(() -> assertThat(count("baton.registry.reregistrations")).isEqualTo(1));
        mine.drain(WAIT);

        awaitEndpoints(table, A.withDraining(true));
    }
}
