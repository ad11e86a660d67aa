package dev.baton.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.session.internal.recipe.LeasedGrant;
import dev.baton.session.internal.recipe.WriteList;
import dev.baton.session.internal.wire.Op;
import dev.baton.testkit.LocalZooKeeper;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.curator.framework.api.ACLProvider;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.junit.jupiter.api.Test;

/** A server that logs a transaction of over 2 MiB cannot load its log again. */
class StoredSizeTest extends SessionTestBase {
    @Test
    void aWriteCountsWithTheAclsThatTheServerWillStore() throws Exception {
        try (LocalZooKeeper zooKeeper = LocalZooKeeper.start();
                SessionManager session = SessionManager.builder(zooKeeper.connectString())
                        .digest("u".repeat(110), "secret")
                        .build()) {
            LeasedGrant grant = grant(session, "/lock");
            assertThatThrownBy(() -> grant.write(creates(15_000), LONG))
                    .isInstanceOf(LimitExceededException.class)
                    .hasMessageContaining("ACL");
            grant.write(creates(3_500), LONG);
            zooKeeper.restart(0);
            assertThat(zooKeeper.client().getChildren().forPath("/")).contains("3499");
        }
    }

    @Test
    void anAclThatDependsOnThePathCountsToo(LocalZooKeeper zooKeeper) {
        List<ACL> wide = IntStream.range(0, 100)
                .mapToObj(i -> new ACL(ZooDefs.Perms.ALL, new Id("digest", "user" + i + ":" + "x".repeat(28))))
                .collect(Collectors.toList());
        ACLProvider byPath = new ACLProvider() {
            @Override
            public List<ACL> getDefaultAcl() {
                return ZooDefs.Ids.OPEN_ACL_UNSAFE;
            }

            @Override
            public List<ACL> getAclForPath(String node) {
                return node.startsWith(path) ? getDefaultAcl() : wide;
            }
        };
        try (SessionManager session = SessionManager.builder(zooKeeper.connectString())
                .configureCurator(curator -> curator.aclProvider(byPath))
                .build()) {
            LeasedGrant grant = grant(session, path);
            assertThatThrownBy(() -> grant.write(creates(500), LONG)).isInstanceOf(LimitExceededException.class);
        }
    }

    private static Writes creates(int count) {
        return new WriteList(IntStream.range(0, count)
                .<Op>mapToObj(i -> Op.create("/" + i, Op.NO_DATA, CreateMode.PERSISTENT))
                .toList());
    }
}
