package dev.baton.election;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.session.EndReason;
import dev.baton.session.Grant;
import dev.baton.session.SessionManager;
import dev.baton.testkit.ChildJvm;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.ZooKeeperExtension;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(ZooKeeperExtension.class)
@Execution(ExecutionMode.CONCURRENT)
class SystemExitTest {
    @ParameterizedTest
    @ValueSource(strings = {"task", "elected", "revoked"})
    void aShutdownHookDoesNotWaitForTheCodeThatExits(String where, LocalZooKeeper zooKeeper) throws Exception {
        try (ChildJvm child = ChildJvm.start(Exits.class, zooKeeper.connectString(), where)) {
            assertThat(child.awaitExit(Duration.ofSeconds(90))).isEqualTo(3);
            assertThat(child.drainLines()).containsExactly("closed");
        }
    }

    static final class Exits {
        public static void main(String[] args) throws Exception {
            CountDownLatch hooked = new CountDownLatch(1);
            Election election = Election.builder(SessionManager.builder(args[0]).build(), "/" + args[1])
                    .stepDownTimeout(Duration.ofHours(1))
                    .listener(new ElectionListener() {
                        @Override
                        public void elected(Grant term) throws InterruptedException {
                            hooked.await();
                            exitIf(args[1].equals("elected"));
                        }

                        @Override
                        public void revoked(EndReason reason) {
                            exitIf(args[1].equals("revoked"));
                        }
                    })
                    .runWhileLeader(term -> exitIf(args[1].equals("task")))
                    .join();
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                election.close();
                System.out.println("closed");
            }));
            hooked.countDown();
            System.in.read();
        }

        private static void exitIf(boolean here) {
            if (here) {
                System.exit(3);
            }
        }
    }
}
