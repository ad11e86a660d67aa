package dev.baton.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.baton.session.SessionManager;
import dev.baton.testkit.LocalZooKeeper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** Runs the jar against a server that all tests share. Each test has a path of its own, and its processes end with it. */
abstract class OnOneServer {
    static final Duration PATIENCE = TestProcess.PATIENCE;
    static final LocalZooKeeper SERVER = LocalZooKeeper.start();
    static final SessionManager SESSION =
            SessionManager.builder(SERVER.connectString()).clientName("tester").build();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            SESSION.close();
            SERVER.close();
        }));
    }

    final String path = "/" + UUID.randomUUID();
    final Map<String, String> environment =
            new HashMap<>(Map.of("BATON_CONNECT", SERVER.connectString(), "LC_ALL", "C.UTF-8"));
    private final Deque<AutoCloseable> opened = new ArrayDeque<>();

    @TempDir
    Path directory;

    @AfterEach
    void closeAll() throws Exception {
        for (AutoCloseable each : opened) {
            each.close();
        }
    }

    <T extends AutoCloseable> T keep(T resource) {
        opened.push(resource);
        return resource;
    }

    /** Runs the line's words, in which PATH stands for this test's path, and then the further arguments as they are. */
    TestProcess baton(String line, String... more) throws Exception {
        return start(commandOf(line, more));
    }

    List<String> commandOf(String line, String... more) throws Exception {
        // On a loaded machine, connecting can take longer than the default allows.
        String patient = line.replaceFirst("PATH\\S*", "$0 --connect-timeout=1m");
        Stream<String> words = Arrays.stream(patient.replace("PATH", path).split(" "));
        return TestProcess.baton(Stream.concat(words, Stream.of(more)).toArray(String[]::new));
    }

    TestProcess start(List<String> command) throws IOException {
        return keep(new TestProcess(directory, environment, command));
    }

    static void eventually(Callable<Boolean> condition) {
        await().atMost(PATIENCE).pollInterval(Duration.ofMillis(20)).until(condition);
    }

    /** Skips the test if the program is not on the PATH, or fails it if BATON_REQUIRE_TOOLS is set. */
    static String tool(String... names) {
        Optional<Path> found = Stream.of(names)
                .flatMap(name ->
                        Arrays.stream(System.getenv("PATH").split(":", -1)).map(folder -> Path.of(folder, name)))
                .filter(Files::isExecutable)
                .findFirst();
        String missing = "This test needs " + names[0] + " on the PATH";
        if (System.getenv("BATON_REQUIRE_TOOLS") != null) {
            assertThat(found).as(missing).isPresent();
        }
        assumeTrue(found.isPresent(), missing);
        return found.orElseThrow().toString();
    }
}
