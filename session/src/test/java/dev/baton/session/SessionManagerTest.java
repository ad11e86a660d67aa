package dev.baton.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.recipe.LeasedGrant;
import dev.baton.testkit.Link;
import dev.baton.testkit.LocalZooKeeper;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.curator.framework.api.ACLProvider;
import org.apache.curator.framework.imps.DefaultACLProvider;
import org.apache.curator.utils.DefaultZookeeperFactory;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.ACL;
import org.junit.jupiter.api.Test;

class SessionManagerTest extends SessionTestBase {
    @Test
    void tellsAResumedSessionFromANewOne(Link link) throws Exception {
        MeterRegistry meters = new SimpleMeterRegistry();
        SessionManager session = SessionManager.builder(link.connectString())
                .meterRegistry(meters)
                .build();
        List<SessionEvent> events = eventsOf(session);
        long first = link.sessionId();
        link.drop();
        eventually(() -> events.size() == 2);
        link.expireSession();
        eventually(() -> events.size() == 5);
        long second = link.sessionId();
        assertThat(session.curator().getZookeeperClient().getZooKeeper().getSessionId())
                .isEqualTo(second);
        assertThat(meters.get("baton.session.reconnects").counter().count()).isOne();
        assertThat(meters.get("baton.session.expiries").counter().count()).isOne();
        assertThat(meters.get("baton.session.state")
                        .tag("state", "connected")
                        .gauge()
                        .value())
                .isOne();
        assertThat(meters.get("baton.session.requests")
                        .tag("kind", "sync")
                        .timer()
                        .count())
                .isPositive();

        session.close();
        session.close();

        eventually(() -> events.size() == 6);
        assertThat(events)
                .extracting(SessionEvent::type)
                .containsExactly(
                        SessionEvent.Type.SUSPENDED,
                        SessionEvent.Type.RESUMED,
                        SessionEvent.Type.SUSPENDED,
                        SessionEvent.Type.EXPIRED,
                        SessionEvent.Type.NEW_SESSION,
                        SessionEvent.Type.CLOSED);
        assertThat(events)
                .extracting(SessionEvent::sessionId)
                .containsExactly(first, first, first, first, second, second);
        assertThat(meters.getMeters()).isEmpty();
    }

    @Test
    void aLocalAndAServerExpiryTogetherCountOnce(Link link) throws Exception {
        try (SessionManager session =
                SessionManager.builder(link.connectString()).build()) {
            List<SessionEvent> events = eventsOf(session);
            ZooKeeper old = session.curator().getZookeeperClient().getZooKeeper();
            link.expireSession();
            old.getTestable().injectSessionExpiration();
            eventually(() -> events.stream().anyMatch(event -> event.type() == SessionEvent.Type.NEW_SESSION));
            assertThat(grant(session, path).isValid()).isTrue();
            assertThat(events)
                    .filteredOn(event -> event.type() == SessionEvent.Type.EXPIRED)
                    .singleElement()
                    .extracting(SessionEvent::sessionId)
                    .isEqualTo(old.getSessionId());
        }
    }

    @Test
    void mayStartLongBeforeTheServerAndSaysWhyItWaits() throws Exception {
        try (LocalZooKeeper zooKeeper = LocalZooKeeper.start()) {
            zooKeeper.stopAll();
            try (SessionManager session = SessionManager.builder(zooKeeper.connectString())
                    .sessionTimeout(Duration.ofSeconds(3))
                    .build()) {
                assertThatThrownBy(() -> session.awaitConnected(Duration.ofSeconds(5)))
                        .isInstanceOf(DeadlineExceededException.class)
                        .hasMessageContainingAll(zooKeeper.connectString(), "refuses the connection");
                assertThat(session.state()).isEqualTo(SessionState.CONNECTING);
                zooKeeper.startAll();
                assertThat(grant(session, path).isValid()).isTrue();
            }
        }
    }

    @Test
    void theLeaseFollowsTheTimeoutThatTheServerGrants(LocalZooKeeper zooKeeper) {
        try (SessionManager session = SessionManager.builder(zooKeeper.connectString())
                .sessionTimeout(Duration.ofDays(1))
                .build()) {
            assertThat(grant(session, path).timeLeft()).isBetween(Duration.ofSeconds(30), Duration.ofSeconds(57));
        }
    }

    @Test
    void reportsAnEnsembleThatCameBackEmpty() throws Exception {
        try (LocalZooKeeper zooKeeper = LocalZooKeeper.start();
                SessionManager session = SessionManager.builder(zooKeeper.connectString() + "/app")
                        .sessionTimeout(Duration.ofSeconds(3))
                        .build()) {
            List<SessionEvent> events = eventsOf(session);
            for (int i = 0; i < 30; i++) {
                session.curator().create().forPath("/filler-" + i);
            }
            LeasedGrant before = grant(session, path);
            zooKeeper.wipe();
            eventually(() -> events.stream().anyMatch(event -> event.type() == SessionEvent.Type.ENSEMBLE_RESET));
            assertThat(before.isValid()).isFalse();
            assertThat(grant(session, path).token()).isLessThan(before.token());
        }
    }

    @Test
    void noGrantOutlivesAnOutageLongerThanTheSession() throws Exception {
        try (LocalZooKeeper zooKeeper = LocalZooKeeper.start();
                SessionManager session = SessionManager.builder(zooKeeper.connectString())
                        .sessionTimeout(Duration.ofSeconds(3))
                        .build()) {
            List<SessionEvent> events = eventsOf(session);
            LeasedGrant before = grant(session, path);
            zooKeeper.stopAll();
            eventually(() -> events.stream().anyMatch(event -> event.type() == SessionEvent.Type.EXPIRED));
            // The restarted server gives the old session a fresh timeout, so its node is still first in line.
            zooKeeper.startAll();
            LeasedGrant after = grant(session, path);
            assertThat(before.isValid()).isFalse();
            assertThat(after.token()).isGreaterThan(before.token());
            assertThat(zooKeeper.client().getChildren().forPath(path)).hasSize(1);
        }
    }

    @Test
    void makesAMissingChrootThatIsNotReaped(LocalZooKeeper zooKeeper) throws Exception {
        try (SessionManager session = SessionManager.builder(zooKeeper.connectString() + path + "/shop")
                .build()) {
            session.awaitConnected(LONG);
            assertThat(zooKeeper.client().checkExists().forPath(path + "/shop")).isNotNull();
            session.curator().create().forPath("/node");
            zooKeeper.client().delete().forPath(path + "/shop/node");
            zooKeeper.reapContainers();
            assertThat(zooKeeper.client().checkExists().forPath(path + "/shop")).isNotNull();
        }
    }

    @Test
    void closesWhileBlackholed(Link link) throws Exception {
        SessionManager session = SessionManager.builder(link.connectString())
                .sessionTimeout(Duration.ofSeconds(60))
                .build();
        LeasedGrant grant = grant(session, path);
        link.blackhole();
        // ZooKeeper's own close would wait 40 s here.
        assertThat(CompletableFuture.runAsync(session::close, task -> new Thread(task).start()))
                .succeedsWithin(Duration.ofSeconds(8));
        assertThat(grant.isValid()).isFalse();
        assertThatThrownBy(() -> session.awaitConnected(LONG)).isInstanceOf(ClosedException.class);
    }

    @Test
    void aListenerMayThrowOrCloseTheManager(Link link) throws Exception {
        SessionManager session = SessionManager.builder(link.connectString())
                .callbackExecutor(task -> {
                    throw new RejectedExecutionException("full");
                })
                .build();
        session.awaitConnected(LONG);
        List<SessionEvent.Type> seen = new CopyOnWriteArrayList<>();
        session.addListener(event -> {
            seen.add(event.type());
            session.close();
            throw new AssertionError("from a listener");
        });
        link.cut();
        eventually(() -> seen.equals(List.of(SessionEvent.Type.SUSPENDED, SessionEvent.Type.CLOSED)));
    }

    @Test
    void anExecutorThatThrowsAnErrorAndKeepsTheTaskRunsItOnce(LocalZooKeeper zooKeeper) throws Exception {
        List<Runnable> kept = new CopyOnWriteArrayList<>();
        AtomicInteger runs = new AtomicInteger();
        try (SessionManager session = SessionManager.builder(zooKeeper.connectString())
                .callbackExecutor(task -> {
                    kept.add(task);
                    throw new OutOfMemoryError("No thread");
                })
                .build()) {
            Core.of(session).callbacks().execute(runs::incrementAndGet);
            eventually(() -> runs.get() == 1);
            kept.forEach(Runnable::run);
            assertThat(runs).hasValue(1);
        }
    }

    @Test
    void anAclProviderThatThrowsFailsOnlyItsOwnRequests(LocalZooKeeper zooKeeper) throws Exception {
        zooKeeper.client().create().forPath(path);
        ACLProvider provider = new DefaultACLProvider() {
            @Override
            public List<ACL> getAclForPath(String node) {
                if (!node.startsWith(path + "/sound")) {
                    throw new NoClassDefFoundError();
                }
                return getDefaultAcl();
            }
        };
        try (SessionManager session = SessionManager.builder(zooKeeper.connectString() + path)
                .configureCurator(curator -> curator.aclProvider(provider))
                .build()) {
            assertThatThrownBy(() -> grant(session, "/odd"))
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageContainingAll("/odd", "ACL provider");
            assertThat(grant(session, "/sound").isValid()).isTrue();
        }
    }

    @Test
    void aRegistrysListenerThatThrowsDoesNotStopTheClose(LocalZooKeeper zooKeeper) throws Exception {
        MeterRegistry meters = new SimpleMeterRegistry();
        meters.config().onMeterRemoved(meter -> {
            if (meter.getId().getName().equals("baton.session.expiries")) {
                throw new IllegalStateException("from a listener");
            }
        });
        SessionManager session = SessionManager.builder(zooKeeper.connectString())
                .meterRegistry(meters)
                .build();
        grant(session, path);
        session.close();
        eventually(() -> zooKeeper.client().getChildren().forPath(path).isEmpty());
        assertThat(meters.find("baton.session.state").meters()).isEmpty();
    }

    @Test
    void managersThatShareARegistryKeepTheirOwnGauges(LocalZooKeeper zooKeeper) {
        MeterRegistry meters = new SimpleMeterRegistry();
        SessionManager.Builder builder =
                SessionManager.builder(zooKeeper.connectString()).meterRegistry(meters);
        try (SessionManager one = builder.build();
                SessionManager two = builder.build()) {
            assertThat(meters.get("baton.session.lease.left").gauges())
                    .extracting(gauge -> gauge.getId().getTag("session"))
                    .containsExactlyInAnyOrder("default", "default-2");
        }
    }

    @Test
    void theHookAdjustsCuratorButCannotTakeOverTheHandles(LocalZooKeeper zooKeeper) throws Exception {
        try (SessionManager session = SessionManager.builder(zooKeeper.connectString() + path)
                .configureCurator(curator -> curator.namespace("inner"))
                .build()) {
            session.curator().create().forPath("/node");
            assertThat(zooKeeper.client().checkExists().forPath(path + "/inner/node"))
                    .isNotNull();
        }
        assertThatThrownBy(SessionManager.builder(zooKeeper.connectString())
                        .configureCurator(curator -> curator.zookeeperFactory(new DefaultZookeeperFactory()))::build)
                .isInstanceOf(InvalidInputException.class);
    }
}
