package dev.baton.integration.released;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.locks.FairLock;
import dev.baton.locks.Hold;
import dev.baton.session.SessionManager;
import dev.baton.testkit.ChildJvm;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.ZooKeeperExtension;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(ZooKeeperExtension.class)
class ReleasedLockTest {
    private static final Duration LONG = Duration.ofSeconds(60);

    @Test
    void aReleasedAndACurrentLockExcludeEachOther(LocalZooKeeper zooKeeper) throws Exception {
        try (SessionManager session =
                SessionManager.builder(zooKeeper.connectString()).build()) {
            FairLock lock = FairLock.of(session, "/lock");
            try (Hold first = lock.acquire(LONG);
                    ChildJvm released = ReleasedClient.start(Contender.class, zooKeeper.connectString())) {
                assertLoadedOnlyFrom(released, "baton-locks.jar");
                assertLoadedOnlyFrom(released, "baton-session.jar");
                assertThat(released.readLine(LONG)).isEqualTo("taken");
                await().atMost(LONG).until(() -> lock.participants(LONG).size() == 2);

                first.close();
                long releasedToken = Long.parseLong(released.readLine(LONG));
                assertThat(releasedToken).isGreaterThan(first.token());
                assertThat(lock.tryAcquire()).isEmpty();

                released.writeLine("release");
                try (Hold last = lock.acquire(LONG)) {
                    assertThat(last.token()).isGreaterThan(releasedToken);
                }
            }
        }
    }

    private static void assertLoadedOnlyFrom(ChildJvm child, String jar) throws Exception {
        Path file = ReleasedClient.FOLDER.resolve(jar);
        assertThat(child.readLine(LONG)).startsWith("1 copy in ").endsWith(file.toString());
    }

    /** Says where its classes come from, tries the lock, waits for it, and holds it until it reads a line. */
    static final class Contender {
        public static void main(String[] args) throws Exception {
            printSourceOf(FairLock.class);
            printSourceOf(SessionManager.class);
            Duration patience = Duration.ofSeconds(60);
            try (SessionManager session = SessionManager.builder(args[0]).build()) {
                session.awaitConnected(patience);
                FairLock lock = FairLock.of(session, "/lock");
                System.out.println(lock.tryAcquire().isPresent() ? "free" : "taken");
                try (Hold hold = lock.acquire(patience)) {
                    System.out.println(hold.token());
                    new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
                }
            }
        }

        private static void printSourceOf(Class<?> type) throws Exception {
            String file = type.getName().replace('.', '/') + ".class";
            int copies = Collections.list(ClassLoader.getSystemResources(file)).size();
            Path source = Path.of(
                    type.getProtectionDomain().getCodeSource().getLocation().toURI());
            System.out.println(copies + " copy in " + source);
        }
    }
}
