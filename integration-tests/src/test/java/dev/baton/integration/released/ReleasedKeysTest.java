package dev.baton.integration.released;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.locks.FairLock;
import dev.baton.locks.Hold;
import dev.baton.locks.KeyedLocks;
import dev.baton.session.SessionManager;
import dev.baton.testkit.ChildJvm;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.ZooKeeperExtension;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.data.Stat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(ZooKeeperExtension.class)
class ReleasedKeysTest {
    private static final Duration LONG = Duration.ofSeconds(60);

    /** Both work on the key that the counter gives, so they meet on each key just as its node comes and goes. */
    @Test
    void aReleasedClientSharesKeysWhoseNodesKeepVanishing(LocalZooKeeper zooKeeper) throws Exception {
        zooKeeper.client().create().forPath("/counter");
        try (SessionManager session =
                        SessionManager.builder(zooKeeper.connectString()).build();
                ChildJvm released = ReleasedClient.start(Worker.class, zooKeeper.connectString())) {
            KeyedLocks locks = KeyedLocks.of(session, "/keys");
            assertThat(released.readLine(LONG)).isEqualTo("ready");
            int removed = 0;
            for (int i = 0; i < 300 || removed < 10; i++) {
                FairLock lock = locks.forKey(Worker.currentKey(session.curator()));
                Worker.useAlone(lock, session.curator());
                removed += session.curator().checkExists().forPath(lock.path()) == null ? 1 : 0;
                session.curator().setData().forPath("/counter");
                assertThat(i).as("rounds until ten nodes were removed").isLessThan(10_000);
            }
            released.writeLine("stop");
            assertThat(Integer.parseInt(released.readLine(LONG))).isGreaterThan(10);
            assertThat(released.awaitExit(LONG)).isZero();
        }
    }

    /** Locks the current key until it reads a line, and prints how often. Any failure ends it. */
    static final class Worker {
        public static void main(String[] args) throws Exception {
            try (SessionManager session = SessionManager.builder(args[0]).build()) {
                session.awaitConnected(Duration.ofSeconds(60));
                CompletableFuture<?> stop =
                        CompletableFuture.supplyAsync(() -> new BufferedReader(new InputStreamReader(System.in, UTF_8))
                                .lines()
                                .findFirst());
                int holds = 0;
                for (; !stop.isDone(); holds++) {
                    useAlone(FairLock.of(session, "/keys/" + currentKey(session.curator())), session.curator());
                    if (holds == 0) {
                        System.out.println("ready");
                    }
                }
                System.out.println(holds);
            }
        }

        static String currentKey(CuratorFramework curator) throws Exception {
            Stat counter = curator.checkExists().forPath("/counter");
            return "order-" + counter.getVersion();
        }

        /** The create fails if another holder is inside. */
        static void useAlone(FairLock lock, CuratorFramework curator) throws Exception {
            String inside = lock.path().replace("/keys/", "/inside-");
            Hold hold = lock.acquire(Duration.ofSeconds(60));
            curator.create().forPath(inside);
            curator.delete().forPath(inside);
            hold.release(Duration.ofSeconds(60));
        }
    }
}
