package dev.baton.integration.simulation;

import static org.apache.zookeeper.CreateMode.CONTAINER;
import static org.apache.zookeeper.CreateMode.EPHEMERAL;
import static org.apache.zookeeper.CreateMode.EPHEMERAL_SEQUENTIAL;
import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.apache.zookeeper.CreateMode.PERSISTENT_SEQUENTIAL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.ZooKeeperExtension;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.data.Stat;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the in-memory ZooKeeper to what a real one does: each test runs against both. */
@Execution(ExecutionMode.CONCURRENT)
class ConformanceTest {
    @RegisterExtension
    static final ZooKeeperExtension REAL = new ZooKeeperExtension(LocalZooKeeper.builder());

    private static final byte[] DATA = {1, 2, 3};

    enum Backend {
        IN_MEMORY,
        REAL
    }

    private final String root = "/" + UUID.randomUUID();
    private final String a = root + "/a";
    private final String b = root + "/b";
    private final String c = root + "/c";
    private final List<Peer> peers = new ArrayList<>();
    private final Ensemble model =
            new Ensemble(new World(1, null), new Ensemble.Settings(3, 40 * World.SECOND, 2 * World.SECOND, 5, true));
    private LocalZooKeeper real;

    @BeforeEach
    void findServer(LocalZooKeeper zooKeeper) {
        real = zooKeeper;
    }

    @AfterEach
    void closePeers() {
        peers.forEach(Peer::close);
    }

    private Peer connect(Backend backend) {
        Peer peer = backend == Backend.REAL ? new RealPeer(real) : new SimulatedPeer(model);
        peers.add(peer);
        peer.write(Op.create(root, Op.NO_DATA, PERSISTENT));
        return peer;
    }

    private void expire(Backend backend, Peer peer) {
        if (backend == Backend.REAL) {
            real.expire(peer.session);
        } else {
            model.expireByHand(peer.session);
            peer.await(() -> !model.sessions().contains(peer.session));
        }
    }

    private static List<String> names(List<Peer.Heard> events) {
        return events.stream().map(String::valueOf).toList();
    }

    @ParameterizedTest
    @EnumSource
    void sequenceNumbersCountCreatesAndStartAgainWithTheParent(Backend backend) {
        Peer peer = connect(backend);
        peer.create(a, PERSISTENT);
        peer.write(Op.delete(a));
        peer.write(Op.create(b, DATA, PERSISTENT), Op.check(c));

        List<Op.Applied> made = peer.write(
                        Op.create(a, DATA, EPHEMERAL_SEQUENTIAL), Op.create(b, DATA, PERSISTENT_SEQUENTIAL))
                .value();
        assertThat(made).extracting(Op.Applied::path).containsExactly(a + "0000000001", b + "0000000002");
        assertThat(ask(peer, root).getCversion()).isEqualTo(4);

        peer.write(
                Op.delete(made.get(0).path()),
                Op.delete(made.get(1).path()),
                Op.delete(root),
                Op.create(root, DATA, PERSISTENT));
        assertThat(peer.create(a, PERSISTENT_SEQUENTIAL).path()).isEqualTo(a + "0000000000");
    }

    private static Stat ask(Peer peer, String path) {
        return peer.ask(new Request.Exists(path, false)).value();
    }

    @ParameterizedTest
    @EnumSource
    void transactionHasOneZxidAndAppliesWholeOrNotAtAll(Backend backend) {
        Peer peer = connect(backend);

        Result<List<Op.Applied>> refused = peer.write(Op.create(a, DATA, PERSISTENT), Op.check(a, 7), Op.delete(b));
        assertThat(refused.code()).isEqualTo(Code.BADVERSION);
        assertThat(refused.failedOp()).isEqualTo(1);
        assertThat(peer.sees(a)).isFalse();

        List<Op.Applied> applied = peer.write(Op.create(a, DATA, EPHEMERAL), Op.setData(root, DATA, 0))
                .value();
        assertThat(applied.get(0).stat()).isNull();
        assertThat(ask(peer, a).getCzxid()).isEqualTo(applied.get(1).stat().getMzxid());
        assertThat(ask(peer, a).getEphemeralOwner()).isEqualTo(peer.session);
    }

    @ParameterizedTest
    @EnumSource
    void readSeesTheWritesSentBeforeItAndNoneSentAfter(Backend backend) {
        Peer peer = connect(backend);

        peer.send(Request.write(Op.create(a, DATA, PERSISTENT)));
        peer.send(Request.write(Op.delete(c)));
        CompletableFuture<Result<Request.Children>> listing = peer.send(new Request.GetChildren(root, false));
        peer.create(b, PERSISTENT);

        assertThat(listing).isDone();
        assertThat(listing.join().value().names()).containsExactly("a");
    }

    @ParameterizedTest
    @EnumSource
    void writeAndDeleteInOneTransactionReachTwoWatchesWithOneZxid(Backend backend) {
        Peer holder = connect(backend);
        Peer waiter = connect(backend);
        holder.create(a, EPHEMERAL);
        waiter.events();
        waiter.ask(new Request.GetData(a, true));
        waiter.ask(new Request.GetChildren(a, true));

        long zxid = holder.write(Op.setData(a, DATA, -1), Op.delete(a))
                .value()
                .get(0)
                .stat()
                .getMzxid();

        List<Peer.Heard> events = waiter.events();
        assertThat(names(events)).containsExactly("DATA NodeDataChanged a", "CHILDREN NodeDeleted a");
        assertThat(events).extracting(Peer.Heard::zxid).containsOnly(zxid);
    }

    @ParameterizedTest
    @EnumSource
    void eventsDoNotAdvanceTheLastZxid(Backend backend) {
        Peer writer = connect(backend);
        Peer watcher = connect(backend);
        watcher.ask(new Request.Exists(a, true));

        writer.create(a, PERSISTENT);
        watcher.await(() -> !watcher.heard.isEmpty());

        assertThat(watcher.wire().lastZxid()).isLessThan(watcher.heard.get(0).zxid());
    }

    @ParameterizedTest
    @EnumSource
    void reconnectReplaysStandardWatchesWithoutZxidsAndTreeWatchesNotAtAll(Backend backend) {
        Peer writer = connect(backend);
        Peer watcher = connect(backend);
        String same = root + "/same";
        String brief = root + "/brief";
        List.of(a, b, same).forEach(path -> watcher.create(path, PERSISTENT));
        List.of(a, b, c, same, brief).forEach(path -> watcher.ask(new Request.Exists(path, true)));
        watcher.ask(new Request.GetChildren(root, true));
        watcher.ask(new Request.WatchTree(root));

        watcher.whileCutOff(() -> {
            writer.write(Op.delete(a), Op.create(a, DATA, PERSISTENT), Op.delete(b), Op.create(c, DATA, PERSISTENT));
            writer.write(Op.create(brief, DATA, PERSISTENT), Op.delete(brief));
        });

        // The client hands each replayed event to its tree watcher too, but nothing is replayed for that watcher's
        // sake.
        List<Peer.Heard> replayed = watcher.events();
        assertThat(replayed).extracting(Peer.Heard::zxid).containsOnly(WatchedEvent.NO_ZXID);
        assertThat(names(replayed))
                .containsExactlyInAnyOrder(
                        "DATA NodeDataChanged a",
                        "TREE NodeDataChanged a",
                        "DATA NodeDeleted b",
                        "TREE NodeDeleted b",
                        "DATA NodeCreated c",
                        "TREE NodeCreated c",
                        "CHILDREN NodeChildrenChanged " + Paths.name(root));

        writer.write(Op.delete(same));
        assertThat(names(watcher.events())).containsExactlyInAnyOrder("DATA NodeDeleted same", "TREE NodeDeleted same");
    }

    @ParameterizedTest
    @EnumSource
    void lostReplyLeavesItsWriteAppliedAndTheSessionAlive(Backend backend) {
        Peer peer = connect(backend);
        long session = peer.session;

        peer.loseNextReply();
        assertThat(peer.write(Op.create(a, DATA, EPHEMERAL)).code()).isEqualTo(Code.CONNECTIONLOSS);
        // The client fails its unsent requests after its unanswered ones, so one sent at once could be among them.
        peer.await(() -> peer.wasDisconnected && peer.connected);

        assertThat(peer.write(Op.check(a)).code()).isEqualTo(Code.OK);
        assertThat(peer.session).isEqualTo(session);
    }

    @ParameterizedTest
    @EnumSource
    void requestFailsWithAFailedAttemptToConnectAndLeavesNoWatch(Backend backend) {
        Peer peer = connect(backend);

        peer.whileCutOff(
                () -> assertThat(peer.ask(new Request.Exists(a, true)).code()).isEqualTo(Code.CONNECTIONLOSS));

        peer.create(a, PERSISTENT);
        assertThat(peer.events()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void ghostKeepsItsNodesUntilOneTransactionRemovesThemAll(Backend backend) {
        Peer ghost = connect(backend);
        Peer watcher = connect(backend);
        List.of(a, b).forEach(path -> ghost.create(path, EPHEMERAL));

        ghost.giveUp();
        ghost.await(() -> ghost.ended);
        assertThat(ghost.ask(new Request.Sync("/")).code()).isEqualTo(Code.SESSIONEXPIRED);
        watcher.events();
        List.of(a, b)
                .forEach(path -> assertThat(
                                watcher.ask(new Request.GetData(path, true)).isOk())
                        .isTrue());

        expire(backend, ghost);
        List<Peer.Heard> events = watcher.events();
        assertThat(names(events)).containsExactlyInAnyOrder("DATA NodeDeleted a", "DATA NodeDeleted b");
        assertThat(events.get(0).zxid()).isPositive().isEqualTo(events.get(1).zxid());
    }

    @ParameterizedTest
    @EnumSource
    void clientLearnsOfItsExpiryWhenItReconnects(Backend backend) {
        Peer peer = connect(backend);
        peer.cut();
        peer.await(() -> !peer.connected);

        expire(backend, peer);
        assertThat(peer.ended).isFalse();

        peer.heal();
        peer.await(() -> peer.ended);
    }

    @ParameterizedTest
    @EnumSource
    void sweepRemovesOnlyEmptiedContainersAndOneLevelAtATime(Backend backend) {
        Peer peer = connect(backend);
        List.of(a, a + "/inner", b, c).forEach(path -> peer.create(path, CONTAINER));
        List.of(a + "/inner/child", b + "/child").forEach(path -> peer.create(path, EPHEMERAL));
        peer.write(Op.delete(a + "/inner/child"));
        Runnable sweep = backend == Backend.REAL ? real::reapContainers : model::reap;

        sweep.run();
        peer.events();
        assertThat(Stream.of(a, a + "/inner", b, c).filter(peer::sees)).containsExactly(a, b, c);

        sweep.run();
        peer.events();
        assertThat(Stream.of(a, b, c).filter(peer::sees)).containsExactly(b, c);
    }

    @ParameterizedTest
    @ValueSource(longs = {2, 3})
    void randomRequestsGetTheSameAnswersAndEvents(long seed) {
        List<String> real = RandomScript.play(seed, connect(Backend.REAL), root);

        assertThat(RandomScript.play(seed, connect(Backend.IN_MEMORY), root)).containsExactlyElementsOf(real);
        assertThat(String.join("\n", real))
                .contains("NONODE", "NODEEXISTS", "BADVERSION", "NOTEMPTY", "NOCHILDRENFOREPHEMERALS")
                .contains("DATA NodeCreated", "CHILDREN NodeDeleted", "NodeChildrenChanged", "TREE NodeDataChanged");
    }
}
