package dev.baton.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.cli.common.Exit;
import dev.baton.locks.FairLock;
import dev.baton.locks.Hold;
import dev.baton.session.SessionManager;
import dev.baton.session.Writes;
import dev.baton.testkit.LocalZooKeeper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** First, so that other tests run while these wait for a session to expire. */
@Order(1)
class DemoIT {
    @TempDir
    Path directory;

    @Test
    void runsFromACopyOfTheJarAndLeavesNothingBehind() throws Exception {
        Path copy = Files.copy(TestProcess.JAR, directory.resolve("a copy.jar"));
        Path temporary = Files.createDirectory(directory.resolve("tmp"));
        // Settings for the user's own servers must not reach the demo's.
        Map<String, String> environment = Map.of("BATON_TRUST_STORE", "absent.p12");
        try (TestProcess demo = new TestProcess(
                directory, environment, TestProcess.java(copy, List.of("-Djava.io.tmpdir=" + temporary), "demo"))) {
            assertThat(demo.output())
                    .containsSubsequence(
                            "ok  90 sold and 10 left make 100",
                            "ok  the turns ran as cy, ada, ben",
                            "ok  the route of orders leads to ada, ben, cy",
                            "kill -9",
                            "is higher than",
                            "ok  the run survives its runner",
                            "ok  the route of orders leads to",
                            "finishes invoice-42, attempt 2",
                            "baton.lock.wait",
                            "All checks passed");
            assertThat(workersOf(demo)).hasSize(3).noneMatch(TestProcess::isRunning);
            assertThat(temporary).isEmptyDirectory();
        }
    }

    @Test
    void removesItsScratchPathFromTheUsersServer() throws Exception {
        try (LocalZooKeeper server = LocalZooKeeper.start();
                TestProcess demo = demoOn(server)) {
            assertThat(demo.output()).contains("All checks passed");
            assertThat(server.client().getChildren().forPath("/")).containsExactly("zookeeper");
        }
    }

    @Test
    void failsOnAWrongResultAndStillCleansUp() throws Exception {
        try (LocalZooKeeper server = LocalZooKeeper.start();
                SessionManager session =
                        SessionManager.builder(server.connectString()).build();
                TestProcess demo = demoOn(server)) {
            String root = demo.awaitOutput("under (/\\S+)\n");
            // Held from before the workers have started, so that stock goes missing before the first sale.
            try (Hold hold = FairLock.of(session, root + "/locks/stock").acquire(TestProcess.PATIENCE)) {
                await().atMost(TestProcess.PATIENCE)
                        .until(() -> server.client().checkExists().forPath(root + "/stock") != null);
                hold.write(Writes.transaction().setData(root + "/stock", "95".getBytes(UTF_8)), TestProcess.PATIENCE);
            }
            assertThat(demo.error(Exit.FAILED)).contains("wrong result");
            assertThat(demo.out()).contains("WRONG 90 sold and 5 left make 95");
            assertThat(workersOf(demo)).hasSize(3).noneMatch(TestProcess::isRunning);
            assertThat(server.client().getChildren().forPath("/")).containsExactly("zookeeper");
        }
    }

    @Test
    void tellsItsVersion() throws Exception {
        try (TestProcess run =
                new TestProcess(directory, Map.of(), TestProcess.java(TestProcess.JAR, List.of(), "--version"))) {
            assertThat(run.output()).isEqualTo("baton " + System.getProperty("baton.version") + "\n");
        }
    }

    private TestProcess demoOn(LocalZooKeeper server) throws Exception {
        return new TestProcess(
                directory,
                Map.of(),
                TestProcess.baton("demo", "--connect", server.connectString(), "--connect-timeout=1m"));
    }

    private static List<Long> workersOf(TestProcess demo) {
        return Pattern.compile("\\(pid (\\d+)\\)")
                .matcher(demo.out())
                .results()
                .map(pid -> Long.valueOf(pid.group(1)))
                .toList();
    }
}
