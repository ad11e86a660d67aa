package dev.baton.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.testkit.ChildJvm;
import dev.baton.testkit.Link;
import dev.baton.testkit.LocalZooKeeper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Security;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.server.quorum.QuorumPeerMain;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What can only be seen with a JVM to oneself: its threads, its name service and its servers' system properties. */
class OwnJvmTest extends SessionTestBase {
    private static final Duration STARTED = Duration.ofSeconds(90);

    @Test
    void closingLeavesNoThreads(LocalZooKeeper zooKeeper) throws Exception {
        try (ChildJvm child = ChildJvm.start(OpensAndCloses.class, zooKeeper.connectString(), path)) {
            assertThat(child.awaitLine("left", STARTED)).isEqualTo("left []");
        }
    }

    static final class OpensAndCloses {
        public static void main(String[] args) throws Exception {
            Set<Thread> before = Thread.getAllStackTraces().keySet();
            for (int i = 0; i < 4; i++) {
                SessionManager session = SessionManager.builder(args[0]).build();
                session.addListener(event -> {});
                grant(session, args[1]).whenEnded().thenRun(() -> {});
                (i % 2 == 0 ? session : (AutoCloseable) session.curator()).close();
            }
            Supplier<List<Thread>> left = () -> Thread.getAllStackTraces().keySet().stream()
                    .filter(thread -> !before.contains(thread))
                    .toList();
            try {
                eventually(() -> left.get().isEmpty());
            } finally {
                System.out.println("left " + left.get());
            }
        }
    }

    @Test
    void resolvesTheServersNameAfreshAfterAnExpiry(Link link, @TempDir Path directory) throws Exception {
        Path hosts = directory.resolve("hosts");
        Files.writeString(hosts, "127.0.0.1 zk.test\n");
        String connectString = link.connectString().replace("127.0.0.1", "zk.test");
        try (ChildJvm child = ChildJvm.start(List.of("-Djdk.net.hosts.file=" + hosts), ByName.class, connectString)) {
            child.awaitLine("connected", STARTED);
            // Nothing listens at this other loopback address.
            Files.writeString(hosts, "127.0.0.2 zk.test\n");
            link.cut();
            link.expireSession();
            child.awaitLine("expired", LONG);
            Files.writeString(hosts, "");
            child.writeLine("ask");
            assertThat(child.awaitLine("cause", LONG)).contains("unknown host");
            link.heal();
            Files.writeString(hosts, "127.0.0.1 zk.test\n");
            child.awaitLine("connected", LONG);
        }
    }

    static final class ByName {
        public static void main(String[] args) throws Exception {
            Security.setProperty("networkaddress.cache.ttl", "0");
            Security.setProperty("networkaddress.cache.negative.ttl", "0");
            SessionManager session = SessionManager.builder(args[0])
                    .sessionTimeout(Duration.ofSeconds(3))
                    .build();
            List<SessionEvent> events = eventsOf(session);
            System.out.println("connected");
            eventually(() -> events.stream().anyMatch(event -> event.type() == SessionEvent.Type.EXPIRED));
            System.out.println("expired");
            System.in.read();
            try {
                session.awaitConnected(Duration.ofSeconds(2));
            } catch (DeadlineExceededException e) {
                System.out.println("cause " + e.getMessage());
            }
            session.awaitConnected(LONG);
            System.out.println("connected");
        }
    }

    @Test
    void aReadOnlyConnectionDoesNotCount(@TempDir Path directory) throws Exception {
        int[] ports = IntStream.generate(LocalZooKeeper::freePort).limit(7).toArray();
        StringBuilder oneOfThree = new StringBuilder(
                "tickTime=500\ninitLimit=10\nsyncLimit=10\nadmin.enableServer=false\nlocalSessionsEnabled=true\nclientPortAddress=127.0.0.1\n");
        oneOfThree.append("clientPort=" + ports[0] + "\ndataDir=" + directory + "\n");
        for (int id = 1; id <= 3; id++) {
            oneOfThree.append("server." + id + "=127.0.0.1:" + ports[id] + ":" + ports[id + 3] + "\n");
        }
        Files.writeString(directory.resolve("myid"), "1");
        Path config = Files.writeString(directory.resolve("zoo.cfg"), oneOfThree);
        try (ChildJvm server = ChildJvm.start(
                        List.of("-Dreadonlymode.enabled=true"), QuorumPeerMain.class, config.toString());
                SessionManager session = SessionManager.builder("127.0.0.1:" + ports[0])
                        .configureCurator(curator -> curator.canBeReadOnly(true))
                        .build()) {
            eventually(
                    () -> session.curator().getZookeeperClient().getZooKeeper().getState()
                            == ZooKeeper.States.CONNECTEDREADONLY);
            assertThatThrownBy(() -> session.awaitConnected(Duration.ofMillis(500)))
                    .isInstanceOf(DeadlineExceededException.class);
            assertThat(session.state()).isEqualTo(SessionState.CONNECTING);
        }
    }
}
