package dev.baton.integration.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.junit.jupiter.api.Test;

/** The model's awkward corners, which a single real server cannot show. Without them the simulation would prove little. */
class EnsembleTest {
    private static final long TIMEOUT = 10 * World.SECOND;
    private static final long TICK = 2 * World.SECOND;

    private final World world = new World(1, null);
    private final Ensemble ensemble = new Ensemble(world, new Ensemble.Settings(3, TIMEOUT, TICK, 10, true));

    private SimulatedPeer connect(boolean toLeader) {
        while (true) {
            SimulatedPeer peer = new SimulatedPeer(ensemble);
            if (serverOf(peer).equals(ensemble.leader()) == toLeader) {
                return peer;
            }
        }
    }

    private static Server serverOf(SimulatedPeer peer) {
        return peer.handle.socket().server;
    }

    private void keepReading(Peer peer, long time) {
        for (long end = world.now() + time; world.now() < end; ) {
            assertThat(peer.sees("/")).isTrue();
            idle(peer, TICK / 10);
        }
    }

    private void idle(Peer peer, long time) {
        long end = world.now() + time;
        world.at(end, () -> {});
        peer.await(() -> world.now() >= end);
    }

    @Test
    void sessionOnAFollowerLivesByItsReadsAndExpiresWithinATickOnceSilent() {
        SimulatedPeer peer = connect(false);
        keepReading(peer, 3 * TIMEOUT);
        peer.sees("/");
        long lastRead = world.now();

        peer.giveUp();
        peer.await(() -> !ensemble.sessions().contains(peer.session));

        assertThat(world.now() - lastRead).isBetween(TIMEOUT, TIMEOUT + TICK + TICK / 2);
    }

    @Test
    void sessionCanExpireLessThanATimeoutAfterAnAcknowledgedWrite() {
        SimulatedPeer peer = connect(false);
        Server follower = serverOf(peer);
        idle(peer, TIMEOUT / 2);
        long sent = world.now();

        peer.create("/mine", CreateMode.EPHEMERAL);
        follower.cutOffUntil(World.NEVER);
        peer.giveUp();
        peer.await(() -> !ensemble.tree().containsKey("/mine"));

        assertThat(world.now() - sent).isLessThan(TIMEOUT);
    }

    @Test
    void cutOffFollowerGoesOnShowingANodeThatTheLeaderHasDeleted() {
        SimulatedPeer peer = connect(false);
        peer.create("/mine", CreateMode.EPHEMERAL);

        serverOf(peer).cutOffUntil(World.NEVER);
        keepReading(peer, TIMEOUT + 2 * TICK);

        assertThat(ensemble.tree()).doesNotContainKey("/mine");
        assertThat(peer.sees("/mine")).isTrue();
        assertThat(peer.connected).isTrue();
    }

    @Test
    void deposedLeaderAnswersSyncsButCommitsNothing() {
        SimulatedPeer peer = connect(true);
        Server deposed = ensemble.leader();
        deposed.cutOffUntil(World.NEVER);
        ensemble.servers.stream().filter(other -> !other.equals(deposed)).forEach(Server::stopServing);
        peer.await(() -> !ensemble.leader().equals(deposed));

        assertThat(peer.ask(new Request.Sync("/")).code()).isEqualTo(Code.OK);
        assertThat(peer.write(Op.create("/lost", Op.NO_DATA, CreateMode.PERSISTENT))
                        .code())
                .isEqualTo(Code.CONNECTIONLOSS);
        assertThat(ensemble.tree()).doesNotContainKey("/lost");
    }

    @Test
    void laggingFollowerReadsStaleUntilASync() {
        SimulatedPeer writer = connect(true);
        SimulatedPeer reader = connect(false);
        serverOf(reader).lagUntil(world.now() + TICK);

        writer.create("/new", CreateMode.PERSISTENT);
        keepReading(reader, TICK / 4);

        assertThat(reader.sees("/new")).isFalse();
        reader.send(new Request.Sync("/"));
        assertThat(reader.sees("/new")).isTrue();
    }

    @Test
    void lateWriteAppliesBeforeTheNextHandshakeAndIsRefusedAfterIt() {
        SimulatedPeer peer = connect(false);

        sendLate(peer, "/early", World.MILLISECOND * 10);
        sendLate(peer, "/late", 3 * World.SECOND);

        assertThat(ensemble.tree()).containsKey("/early").doesNotContainKey("/late");
        assertThat(world.counts()).containsEntry("late writes applied", 1L).containsEntry("late writes refused", 1L);
    }

    private void sendLate(SimulatedPeer peer, String path, long delay) {
        peer.handle.socket().up.stallUntil(world.now() + delay);
        peer.loseNextReply();
        assertThat(peer.write(Op.create(path, Op.NO_DATA, CreateMode.PERSISTENT))
                        .code())
                .isEqualTo(Code.CONNECTIONLOSS);
        keepReading(peer, 4 * World.SECOND);
    }

    @Test
    void requestCanOvertakeAnEarlierOneThatIsNotYetKnownToHaveFailed() {
        SimulatedPeer peer = connect(false);
        peer.handle.stallEventsUntil(world.now() + 3 * World.SECOND);
        peer.handle.socket().up.close();
        CompletableFuture<?> first = peer.send(Request.write(Op.create("/first", Op.NO_DATA, CreateMode.PERSISTENT)));
        peer.handle.connectionLost();

        peer.send(Request.write(Op.create("/second", Op.NO_DATA, CreateMode.PERSISTENT)));
        peer.await(() -> ensemble.tree().containsKey("/second"));

        assertThat(first).isNotDone();
        assertThat(ensemble.tree()).doesNotContainKey("/first");
    }
}
