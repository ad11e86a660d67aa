package dev.baton.testkit;

import static dev.baton.testkit.Client.eventually;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.apache.zookeeper.CreateMode.EPHEMERAL;
import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.apache.zookeeper.Watcher.Event.KeeperState.Disconnected;
import static org.apache.zookeeper.Watcher.Event.KeeperState.Expired;
import static org.apache.zookeeper.Watcher.Event.KeeperState.SyncConnected;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.baton.testkit.SeenRequest.Kind;
import java.io.IOException;
import java.net.ConnectException;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.apache.zookeeper.KeeperException.ConnectionLossException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs.Ids;
import org.apache.zookeeper.client.ZKClientConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@ExtendWith(ZooKeeperExtension.class)
@Execution(ExecutionMode.CONCURRENT)
class LinkTest {
    private final LocalZooKeeper zooKeeper;
    private final Link link;

    LinkTest(LocalZooKeeper zooKeeper, Link link) {
        this.zooKeeper = zooKeeper;
        this.link = link;
    }

    @Test
    void blackholeHoldsRequestsAndDeliversThemOnHeal() throws Exception {
        try (Client client = Client.connect(link.connectString())) {
            link.blackhole();
            CompletableFuture<Integer> created = createAsync(client, "/held");
            eventually(() -> link.requests().stream().anyMatch(SeenRequest::isWrite));
            assertThatThrownBy(() -> created.get(300, MILLISECONDS)).isInstanceOf(TimeoutException.class);
            assertThat(exists("/held")).isFalse();
            link.heal();
            assertThat(created.get(30, SECONDS)).isZero();
            assertThat(client.count(Disconnected)).isZero();
        }
    }

    @Test
    void blackholeStallsNewConnections() throws Exception {
        link.blackhole();
        try (Client client = new Client(link.connectString(), 60_000, new ZKClientConfig())) {
            eventually(() -> link.bytesSent() > 0);
            assertThatThrownBy(link::expireSession).hasMessageContaining("No client has connected");
            link.heal();
            client.awaitState(SyncConnected, 1);
            assertThat(link.sessionId()).isEqualTo(client.zk.getSessionId());
        }
    }

    @Test
    void blackholedSessionTimesOutOnTheServer() throws Exception {
        try (Client client = Client.connect(link.connectString(), 2_000)) {
            client.create("/silent", EPHEMERAL);
            link.blackhole();
            eventually(() -> !exists("/silent"));
            link.heal();
            client.awaitState(Expired, 1);
        }
    }

    @Test
    void heldRepliesLetWritesApply() throws Exception {
        try (Client client = Client.connect(link.connectString())) {
            link.holdReplies();
            CompletableFuture<Integer> created = createAsync(client, "/unanswered");
            eventually(() -> exists("/unanswered"));
            assertThatThrownBy(() -> created.get(200, MILLISECONDS)).isInstanceOf(TimeoutException.class);
            link.heal();
            assertThat(created.get(30, SECONDS)).isZero();
        }
    }

    @Test
    void dropAndBlipKeepTheSession() throws Exception {
        try (Client client = Client.connect(link.connectString())) {
            client.create("/blip", EPHEMERAL);
            link.drop();
            client.awaitState(SyncConnected, 2);
            link.blip(Duration.ofMillis(300));
            client.awaitState(SyncConnected, 3);
            assertThat(client.zk.exists("/blip", false).getEphemeralOwner()).isEqualTo(link.sessionId());
        }
    }

    @Test
    void laterCutOutlastsABlip() throws Exception {
        try (Link clock = zooKeeper.newLink()) {
            link.blip(Duration.ofMillis(50));
            link.cut();
            // Blips end in order on one timer thread, so the first is over once this one is.
            clock.blip(Duration.ofMillis(50));
            eventually(() -> accepts(clock));
            assertThat(accepts(link)).isFalse();
        }
    }

    @Test
    void lostReplyLeavesTheWriteAppliedAndCanLeaveTheLinkCut() throws Exception {
        try (Client client = Client.connect(link.connectString())) {
            var lost = link.loseReplyAndCut(request -> request.paths().contains("/lost-reply"));
            client.create("/not-matched", PERSISTENT);
            assertThatThrownBy(() -> client.create("/lost-reply", PERSISTENT))
                    .isInstanceOf(ConnectionLossException.class);
            assertThat(lost.get(30, SECONDS).kind()).isEqualTo(Kind.CREATE);
            assertThat(exists("/lost-reply")).isTrue();
            assertThat(accepts(link)).isFalse();
            link.heal();
            client.awaitState(SyncConnected, 2);
            client.zk.delete("/lost-reply", -1);
        }
    }

    @Test
    void lostRequestNeverReachesTheServer() throws Exception {
        try (Client client = Client.connect(link.connectString())) {
            var lost = link.loseRequest(SeenRequest::isWrite);
            assertThatThrownBy(() -> client.create("/lost", PERSISTENT)).isInstanceOf(ConnectionLossException.class);
            assertThat(lost.get(30, SECONDS).paths()).containsExactly("/lost");
            client.awaitState(SyncConnected, 2);
            assertThat(client.create("/lost", PERSISTENT)).isEqualTo("/lost");
        }
    }

    @Test
    void cancelledOrThrowingLossDoesNoHarm() throws Exception {
        try (Client client = Client.connect(link.connectString())) {
            link.loseRequest(request -> true).cancel(false);
            var broken = link.loseReply(request -> request.paths().get(5).isEmpty());
            client.create("/unharmed", PERSISTENT);
            assertThatThrownBy(broken::join).hasCauseInstanceOf(IndexOutOfBoundsException.class);
        }
    }

    @Test
    void expiryWorksWhileCutOff() throws Exception {
        try (Client client = Client.connect(link.connectString())) {
            client.create("/expired", EPHEMERAL);
            link.cut();
            link.expireSession();
            assertThat(exists("/expired")).isFalse();
            link.heal();
            client.awaitState(Expired, 1);
        }
    }

    @Test
    void delayAddsLatencyButRequestsStillOverlap() throws Exception {
        try (Client client = Client.connect(link.connectString())) {
            link.delay(Duration.ofMillis(400));
            long start = System.nanoTime();
            var replies = IntStream.range(0, 200)
                    .mapToObj(i -> createAsync(client, "/slow-" + i))
                    .toList();
            assertThat(replies.get(0).get(30, SECONDS)).isZero();
            assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(Duration.ofMillis(400));
            // One at a time, they would take 80 s.
            assertThat(replies.get(199).get(20, SECONDS)).isZero();
        }
    }

    @Test
    void aBandwidthLimitHoldsInBothDirections() throws Exception {
        try (Client client = Client.connect(link.connectString())) {
            client.create("/large", PERSISTENT);
            link.limitBandwidth(8_000_000);
            long start = System.nanoTime();
            client.zk.setData("/large", new byte[200_000], -1);
            long written = System.nanoTime();
            client.zk.getData("/large", false, null);
            assertThat(Duration.ofNanos(written - start)).isGreaterThanOrEqualTo(Duration.ofMillis(200));
            assertThat(Duration.ofNanos(System.nanoTime() - written)).isGreaterThanOrEqualTo(Duration.ofMillis(200));
            assertThatThrownBy(() -> link.limitBandwidth(-1)).isInstanceOf(IllegalArgumentException.class);
        }
    }

    @Test
    void countsAndClassifiesTraffic() throws Exception {
        try (Client client = Client.connect(link.connectString())) {
            client.create("/seen", PERSISTENT);
            link.resetCounts();
            client.zk.getData("/seen", true, null);
            client.zk.multi(List.of(Op.check("/", -1), Op.setData("/seen", new byte[1000], -1)));
            client.zk.multi(List.of(Op.check("/seen", -1)));
            client.zk.sync("/seen");
            client.zk.multi(List.of(Op.getData("/seen"), Op.getChildren("/seen")));

            assertThat(link.requests())
                    .extracting(SeenRequest::kind, SeenRequest::paths, SeenRequest::isWrite, SeenRequest::isHeartbeat)
                    .containsExactly(
                            tuple(Kind.GET_DATA, List.of("/seen"), false, false),
                            tuple(Kind.MULTI, List.of("/", "/seen"), true, false),
                            tuple(Kind.MULTI, List.of("/seen"), false, true),
                            tuple(Kind.SYNC, List.of("/seen"), false, true),
                            tuple(Kind.MULTI_READ, List.of("/seen", "/seen"), false, false));
            assertThat(link.requests())
                    .filteredOn(request -> request.contains(Kind.SET_DATA))
                    .hasSize(1);
            assertThat(link.requestCount()).isEqualTo(5);
            assertThat(link.watchEventCount()).isEqualTo(1);
            assertThat(link.bytesSent()).isBetween(1000L, 1500L);
            assertThat(link.bytesReceived()).isBetween(1000L, 1600L);
        }
    }

    @Test
    void pingsAreNotRequests() throws Exception {
        try (Client client = Client.connect(link.connectString(), 3_000)) {
            link.resetCounts();
            eventually(() -> link.bytesReceived() > 0);
            assertThat(link.requests()).isEmpty();
        }
    }

    @Test
    void linkCanLeadToAServerThatItDoesNotControl() throws Exception {
        try (Link own = Link.toPorts(List.of(port(zooKeeper.connectString())));
                Client client = Client.connect(own.connectString())) {
            client.create("/by-port", PERSISTENT);
            assertThat(own.requestCount()).isEqualTo(1);
            assertThatThrownBy(own::expireSession).hasMessageContaining("newLink");
        }
    }

    private static int port(String address) {
        return Integer.parseInt(address.substring("127.0.0.1:".length()));
    }

    private static boolean accepts(Link link) throws IOException {
        try (Socket socket = new Socket()) {
            socket.connect(Ports.address(port(link.connectString())));
            return true;
        } catch (ConnectException e) {
            return false;
        }
    }

    private boolean exists(String path) throws Exception {
        return zooKeeper.client().checkExists().forPath(path) != null;
    }

    private static CompletableFuture<Integer> createAsync(Client client, String path) {
        CompletableFuture<Integer> code = new CompletableFuture<>();
        client.zk.create(
                path, new byte[0], Ids.OPEN_ACL_UNSAFE, PERSISTENT, (rc, p, ctx, name) -> code.complete(rc), null);
        return code;
    }
}
