package dev.baton.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.session.internal.recipe.LeasedGrant;
import dev.baton.testkit.Link;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.SelfSignedStore;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecurityTest extends SessionTestBase {
    private static final String SECRET = "hunter2-secret";

    @Test
    void credentialsProtectNewNodesAndOutliveAnExpiry(LocalZooKeeper zooKeeper, Link link) throws Exception {
        try (SessionManager owner = SessionManager.builder(link.connectString())
                        .digest("shop", SECRET)
                        .build();
                SessionManager stranger = SessionManager.builder(zooKeeper.connectString())
                        .digest("shop", "wrong-" + SECRET)
                        .build()) {
            LeasedGrant grant = grant(owner, path);
            assertThat(owner.curator().getACL().forPath(path))
                    .singleElement()
                    .extracting(acl -> acl.getId().getScheme())
                    .isEqualTo("digest");
            assertThatThrownBy(() -> grant(stranger, path))
                    .isInstanceOf(AccessDeniedException.class)
                    .hasMessageContaining(path)
                    .hasMessageNotContaining(SECRET);
            assertThat(stranger.state()).isEqualTo(SessionState.CONNECTED);

            link.expireSession();
            eventually(() -> !grant.isValid());
            assertThat(grant(owner, path).isValid()).isTrue();
        }
    }

    @Test
    void anAclOfOnesOwnIsApplied(LocalZooKeeper zooKeeper) throws Exception {
        List<ACL> acl = List.of(ZooDefs.Ids.CREATOR_ALL_ACL.get(0), ZooDefs.Ids.READ_ACL_UNSAFE.get(0));
        try (SessionManager session = SessionManager.builder(zooKeeper.connectString())
                .digest("shop", SECRET)
                .acl(acl)
                .build()) {
            grant(session, path);
            String node =
                    path + "/" + zooKeeper.client().getChildren().forPath(path).get(0);
            assertThatThrownBy(() -> zooKeeper.client().delete().forPath(node))
                    .isInstanceOf(KeeperException.NoAuthException.class);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void needsNoRightAboveItsOwnSubtree(boolean asChroot, LocalZooKeeper zooKeeper) throws Exception {
        zooKeeper.client().create().creatingParentsIfNeeded().forPath(path + "/ours");
        zooKeeper
                .client()
                .setACL()
                .withACL(Collections.singletonList(new ACL(ZooDefs.Perms.ADMIN, ZooDefs.Ids.ANYONE_ID_UNSAFE)))
                .forPath(path);
        try (SessionManager session = SessionManager.builder(
                        zooKeeper.connectString() + (asChroot ? path + "/ours" : ""))
                .build()) {
            assertThat(grant(session, (asChroot ? "" : path + "/ours") + "/locks/a")
                            .isValid())
                    .isTrue();
        }
    }

    @Test
    void aRefusedLoginIsFinalAndNamed(LocalZooKeeper zooKeeper) {
        try (SessionManager session = SessionManager.builder(zooKeeper.connectString())
                .configureCurator(curator -> curator.authorization("no-such-scheme", SECRET.getBytes(UTF_8)))
                .build()) {
            assertThatThrownBy(() -> session.awaitConnected(LONG))
                    .isInstanceOf(AccessDeniedException.class)
                    .hasMessageContaining("login");
            assertThatThrownBy(() -> grant(session, path))
                    .isInstanceOf(AccessDeniedException.class)
                    .hasMessageNotContaining(SECRET);
            assertThat(session.state()).isEqualTo(SessionState.LOGIN_REFUSED);
        }
    }

    @Test
    void connectsOverTlsOnlyWithTheRightStores(@TempDir Path directory) throws Exception {
        Path store = SelfSignedStore.create(directory.resolve("store.p12"), SECRET);
        try (LocalZooKeeper zooKeeper =
                LocalZooKeeper.builder().tls(store, store, SECRET).start()) {
            SessionManager.Builder builder = SessionManager.builder(zooKeeper.secureConnectString());
            try (SessionManager session = builder.tls(
                            Tls.trusting(store, SECRET).withKeyStore(store, SECRET))
                    .build()) {
                assertThat(grant(session, path).isValid()).isTrue();
            }
            try (SessionManager untrusting =
                    builder.tls(Tls.systemTrust().withKeyStore(store, SECRET)).build()) {
                assertThatThrownBy(() -> untrusting.awaitConnected(Duration.ofSeconds(2)))
                        .isInstanceOf(DeadlineExceededException.class)
                        .hasMessageContaining("TLS handshake");
            }
            assertThatThrownBy(builder.tls(Tls.trusting(store, "wrong-" + SECRET))::build)
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageContaining("password")
                    .hasMessageNotContaining(SECRET);
            assertThatThrownBy(() -> Tls.trusting(directory.resolve("absent.p12"), SECRET))
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageContaining("absent.p12");
        }
    }
}
