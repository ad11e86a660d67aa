package dev.baton.queues;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.session.SessionManager;
import dev.baton.testkit.ChildJvm;
import java.io.File;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Whole programs: how they end, what they log, and what they need on the class path. */
class WorkQueueProgramTest extends ZooKeeperFixture {
    /** The first example of docs/queues.md. */
    static final class Example {
        public static void main(String[] args) throws Exception {
            SessionManager session = SessionManager.builder(args[0]).build();
            Duration timeout = Duration.ofSeconds(45);

            WorkQueue<String> jobs = WorkQueue.builder(session, "/queues/mail", Codec.utf8())
                    .maxAttempts(5)
                    .build();
            jobs.put("hello", timeout);
            QueueConsumer consumer = jobs.consume(4, delivery -> send(delivery.item()));
            Runtime.getRuntime().addShutdownHook(new Thread(consumer::close));
            consumer.whenStopped().toCompletableFuture().join();
        }

        private static void send(String mail) {
            System.out.println("sent " + mail);
            if (mail.equals("exit")) {
                System.exit(3);
            }
        }
    }

    @Test
    void exampleRunsWithoutJacksonUntilAHandlerExits() throws Exception {
        zooKeeper.client().create().creatingParentsIfNeeded().forPath(path);
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .filter(entry -> !entry.contains("jackson"))
                .collect(Collectors.joining(File.pathSeparator));
        try (ChildJvm program = ChildJvm.start(
                List.of("-XX:TieredStopAtLevel=1", "-cp", classPath),
                Example.class,
                zooKeeper.connectString() + path)) {
            assertThat(program.awaitLine("sent", LONG)).isEqualTo("sent hello");
            WorkQueue.builder(linked().session, path + "/queues/mail", Codec.utf8())
                    .build()
                    .put("exit", LONG);

            assertThat(program.awaitExit(LONG)).isEqualTo(3);
        }
    }

    static final class Failing {
        public static void main(String[] args) throws Exception {
            Duration timeout = Duration.ofSeconds(45);
            try (SessionManager session = SessionManager.builder(args[0]).build();
                    WorkQueue<String> queue = WorkQueue.builder(session, args[1], Codec.utf8())
                            .maxAttempts(60)
                            .backoff(Duration.ZERO, Duration.ZERO)
                            .build()) {
                queue.put("doomed", timeout);
                queue.consume(1, delivery -> Objects.requireNonNull(null, "no address"));
                eventually(() -> assertThat(queue.stats(timeout).dead()).isOne());
            }
        }
    }

    @Test
    void failedAttemptsAreLoggedWithTheirStackAtABoundedRate() throws Exception {
        List<String> options = List.of(
                "-XX:TieredStopAtLevel=1",
                "-Dorg.slf4j.simpleLogger.logFile=System.out",
                "-Dorg.slf4j.simpleLogger.log.dev.baton=warn");
        try (ChildJvm program = ChildJvm.start(options, Failing.class, zooKeeper.connectString(), path)) {
            assertThat(program.awaitExit(LONG)).isZero();
            List<String> log = program.drainLines();

            assertThat(log)
                    .filteredOn(line -> line.contains("Attempt "))
                    .hasSizeBetween(10, 15)
                    .first()
                    .asString()
                    .contains("Attempt 1 ", path, "no address");
            assertThat(log).anyMatch(line -> line.contains("at " + Failing.class.getName()));
            assertThat(log).filteredOn(line -> line.contains("dead letter")).hasSize(1);
        }
        assertThat(queue().deadLetters().list(1, LONG).get(0).lastError())
                .contains("NullPointerException: no address", "at " + Failing.class.getName());
    }
}
