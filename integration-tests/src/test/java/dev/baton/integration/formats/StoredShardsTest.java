package dev.baton.integration.formats;

import static dev.baton.integration.formats.Sample.ROOT;
import static dev.baton.integration.formats.Sample.WAIT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.baton.session.SessionManager;
import dev.baton.shards.MemberState;
import dev.baton.shards.ShardGroup;
import dev.baton.shards.ShardMember;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.ZooKeeperExtension;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What version 1 of a group of shards stored must stay readable. {@link FixtureWriter#writeShards} made the fixture. */
@ExtendWith(ZooKeeperExtension.class)
class StoredShardsTest {
    private static final Path FIXTURE = Path.of("src/test/resources/formats/shards-v1.txt");
    private static final String PATH = ROOT + "/feeds";

    @Test
    void aGroupKeepsItsCountMembersOwnersAndCheckpoints(LocalZooKeeper zooKeeper) throws Exception {
        try (SessionManager session =
                SessionManager.builder(zooKeeper.connectString()).build()) {
            ShardGroup newer;
            try (SessionManager older =
                    SessionManager.builder(zooKeeper.connectString()).build()) {
                older.awaitConnected(WAIT);
                for (String line : Files.readAllLines(FIXTURE)) {
                    if (!line.startsWith("#")) {
                        StoredNode.parse(line).create(older.curator(), Long.MAX_VALUE);
                    }
                }

                assertThat(ShardGroup.read(session, PATH, WAIT).orElseThrow().members())
                        .extracting(
                                ShardMember::id,
                                ShardMember::data,
                                ShardMember::state,
                                ShardMember::shards,
                                ShardMember::declined)
                        .containsExactly(
                                tuple(
                                        "node-1",
                                        "node-1.example:80\nzone=eu",
                                        MemberState.ACTIVE,
                                        List.of(0, 1),
                                        List.of(2)),
                                tuple("node-2", "", MemberState.JOINING, List.of(2), List.of()));
                newer = ShardGroup.builder(session, PATH, 3).join();
                newer.awaitJoined(WAIT);
                assertThat(newer.owned()).isEmpty();
            }

            await().atMost(WAIT).until(() -> newer.owned().size() == 3);
            assertThat(newer.owned())
                    .map(shard -> shard.checkpoint().orElseThrow())
                    .containsExactly("offset=40\nprêt", "offset=41\nprêt", "offset=42\nprêt");
        }
    }
}
