package dev.baton.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.session.internal.recipe.KeySlots;
import dev.baton.testkit.LocalZooKeeper;
import io.lettuce.core.MigrateArgs;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.output.StatusOutput;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Three masters with a third of the slots each. They log every write before answering, so a restart loses none. */
final class LocalCluster implements AutoCloseable {
    private static final int MASTERS = 3;

    final List<LocalRedis> nodes = new ArrayList<>();

    private final Path directory;

    LocalCluster(Path directory) throws IOException {
        this.directory = directory;
        for (int i = 0; i < MASTERS; i++) {
            int from = i * KeySlots.SLOTS / MASTERS;
            RedisCommands<String, String> admin = newNode().admin();
            admin.clusterSetConfigEpoch(i + 1);
            admin.clusterAddSlots(
                    IntStream.range(from, (i + 1) * KeySlots.SLOTS / MASTERS).toArray());
        }
        nodes.stream().skip(1).forEach(this::introduce);
        awaitHealthy();
    }

    private LocalRedis newNode() throws IOException {
        LocalRedis node = new LocalRedis(
                directory,
                "cluster-enabled yes",
                "cluster-port " + LocalZooKeeper.freePort(),
                "cluster-node-timeout 5000",
                "repl-diskless-sync-delay 0",
                "appendonly yes",
                "appendfsync no");
        nodes.add(node);
        return node;
    }

    private void introduce(LocalRedis node) {
        for (LocalRedis other : nodes.subList(0, nodes.indexOf(node))) {
            String busPort = other.admin().configGet("cluster-port").get("cluster-port");
            node.admin()
                    .dispatch(
                            CommandType.CLUSTER,
                            new StatusOutput<>(StringCodec.UTF8),
                            new CommandArgs<>(StringCodec.UTF8)
                                    .add("MEET")
                                    .add("127.0.0.1")
                                    .add(other.port)
                                    .add(busPort));
        }
    }

    /** Until every node knows a live owner for every slot. */
    void awaitHealthy() {
        LocalRedis.until(() -> assertThat(nodes)
                .allSatisfy(node -> assertThat(node.admin().clusterInfo())
                        .contains("cluster_state:ok", "cluster_slots_ok:" + KeySlots.SLOTS)));
    }

    LocalRedis addReplicaOf(LocalRedis master) throws IOException {
        LocalRedis replica = newNode();
        introduce(replica);
        // A node learns a master's name before its slots, and a replica takes over only the slots that it knows of.
        awaitHealthy();
        String id = master.admin().clusterMyId();
        replica.admin().clusterReplicate(id);
        LocalRedis.until(() -> assertThat(replica.admin().info("replication")).contains("master_link_status:up"));
        return replica;
    }

    /** The master that holds the key. */
    LocalRedis ownerOf(String key) {
        return nodes.stream()
                .filter(node -> node.admin()
                        .clusterGetKeysInSlot(KeySlots.slot(key), 10_000)
                        .contains(key))
                .findFirst()
                .orElseThrow();
    }

    /** Moves a key's slot to another master as redis-cli would, but a key at a time, and runs an action half way. */
    void moveSlotOf(String key, Runnable halfWay) {
        int slot = KeySlots.slot(key);
        LocalRedis source = ownerOf(key);
        LocalRedis target = nodes.get((nodes.indexOf(source) + 1) % MASTERS);
        String targetId = target.admin().clusterMyId();
        target.admin().clusterSetSlotImporting(slot, source.admin().clusterMyId());
        source.admin().clusterSetSlotMigrating(slot, targetId);
        Consumer<String> move =
                one -> source.admin().migrate("127.0.0.1", target.port, 0, 30_000, MigrateArgs.Builder.key(one));
        move.accept(key);
        halfWay.run();
        source.admin().clusterGetKeysInSlot(slot, 10_000).forEach(move);
        target.admin().clusterSetSlotNode(slot, targetId);
        source.admin().clusterSetSlotNode(slot, targetId);
    }

    @Override
    public void close() {
        nodes.forEach(LocalRedis::close);
    }
}
