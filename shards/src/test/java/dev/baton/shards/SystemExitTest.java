package dev.baton.shards;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.session.SessionManager;
import dev.baton.testkit.ChildJvm;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.ZooKeeperExtension;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(ZooKeeperExtension.class)
class SystemExitTest {
    @Test
    void shutdownHookWaitsForTheOtherTasksButNotForTheOneThatExits(LocalZooKeeper zooKeeper) throws Exception {
        try (ChildJvm child = ChildJvm.start(Exits.class, zooKeeper.connectString())) {
            assertThat(child.awaitExit(Duration.ofSeconds(90))).isEqualTo(3);
            assertThat(child.drainLines()).containsExactly("saved", "closed");
        }
    }

    static final class Exits {
        public static void main(String[] args) throws Exception {
            CountDownLatch hookedAndWorking = new CountDownLatch(2);
            ShardGroup group = ShardGroup.builder(
                            SessionManager.builder(args[0]).build(), "/exits", 2)
                    .stepDownTimeout(Fleet.NEVER)
                    .runWhileOwner(shard -> {
                        if (shard.index() == 0) {
                            hookedAndWorking.await();
                            System.exit(3);
                        }
                        try {
                            hookedAndWorking.countDown();
                            Thread.sleep(Long.MAX_VALUE);
                        } finally {
                            shard.saveCheckpoint("last", Fleet.WAIT);
                            System.out.println("saved");
                        }
                    })
                    .join();
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                group.close();
                System.out.println("closed");
            }));
            hookedAndWorking.countDown();
            Thread.sleep(Long.MAX_VALUE);
        }
    }
}
