package dev.baton.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.session.internal.recipe.LeasedGrant;
import dev.baton.testkit.ChildJvm;
import dev.baton.testkit.LocalZooKeeper;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import javax.security.auth.login.AppConfigurationEntry;
import javax.security.auth.login.AppConfigurationEntry.LoginModuleControlFlag;
import javax.security.auth.login.Configuration;
import org.apache.zookeeper.server.auth.DigestLoginModule;
import org.apache.zookeeper.server.auth.SASLAuthenticationProvider;
import org.junit.jupiter.api.Test;

/** In a JVM of its own, since the login's settings are global. */
class SaslTest extends SessionTestBase {
    @Test
    void aLoginThatHasWorkedIsTriedAgainUntilItWorks() throws Exception {
        List<String> options = List.of(
                "-XX:TieredStopAtLevel=1",
                "-Dzookeeper.fips-mode=false",
                "-Dzookeeper.authProvider.1=" + SASLAuthenticationProvider.class.getName(),
                "-Dzookeeper.sessionRequireClientSASLAuth=true",
                "-Dorg.slf4j.simpleLogger.log.dev.baton=off");
        try (ChildJvm child = ChildJvm.start(options, PasswordChanges.class)) {
            assertThat(child.readLine(Duration.ofSeconds(100))).isEqualTo("holds again");
        }
    }

    static final class PasswordChanges extends Configuration {
        private static volatile String serversPassword = "right";

        @Override
        public AppConfigurationEntry[] getAppConfigurationEntry(String section) {
            Map<String, String> options = section.equals("Server")
                    ? Map.of("user_shop", serversPassword)
                    : Map.of("username", "shop", "password", "right");
            return new AppConfigurationEntry[] {
                new AppConfigurationEntry(DigestLoginModule.class.getName(), LoginModuleControlFlag.REQUIRED, options)
            };
        }

        public static void main(String[] none) throws Exception {
            setConfiguration(new PasswordChanges());
            try (LocalZooKeeper zooKeeper = LocalZooKeeper.start();
                    SessionManager session =
                            SessionManager.builder(zooKeeper.connectString()).build()) {
                LeasedGrant before = grant(session, "/before");

                serversPassword = "other";
                zooKeeper.restart(0);
                eventually(() -> !before.isValid());
                assertThat(before.lost().reason()).isEqualTo(EndReason.SESSION_ENDED);
                try (SessionManager newcomer =
                        SessionManager.builder(zooKeeper.connectString()).build()) {
                    assertThatThrownBy(() -> newcomer.awaitConnected(LONG)).isInstanceOf(AccessDeniedException.class);
                }

                serversPassword = "right";
                zooKeeper.restart(0);
                assertThat(grant(session, "/after").isValid()).isTrue();
                session.curator().create().forPath("/through-curator");
                System.out.println("holds again");
            }
        }
    }
}
