package dev.baton.queues;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.session.SessionManager;
import dev.baton.testkit.ChildJvm;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class WorkQueueKillTest extends ZooKeeperFixture {
    private static final List<String> SMALL_JVM = List.of("-Xmx96m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");
    private static final int HANDLED_BEFORE_THE_KILL = 100;

    @Test
    void killedProducersAndWorkersLoseNoAcceptedItem() throws Exception {
        List<String> lines = new ArrayList<>();
        for (int round = 0; round < 2; round++) {
            try (ChildJvm producer =
                            ChildJvm.start(SMALL_JVM, Party.class, zooKeeper.connectString(), path, "p" + round);
                    ChildJvm worker = ChildJvm.start(SMALL_JVM, Party.class, zooKeeper.connectString(), path)) {
                do {
                    lines.add(worker.awaitLine("", LONG));
                } while (!lines.get(lines.size() - 1).startsWith("holding "));
                for (int i = 0; i < HANDLED_BEFORE_THE_KILL; i++) {
                    lines.add(producer.awaitLine("accepted ", LONG));
                }
                for (ChildJvm victim : List.of(worker, producer)) {
                    victim.kill();
                    victim.awaitExit(LONG);
                    lines.addAll(victim.drainLines());
                }
            }
        }
        WorkQueue<String> queue = queue();
        assertThat(queue.stats(LONG).isEmpty()).isFalse();

        Set<String> handled = new HashSet<>(drain(queue));
        handled.addAll(itemsIn(lines, "handled "));
        assertThat(itemsIn(lines, "accepted ")).hasSizeGreaterThan(100).allMatch(handled::contains);
        assertThat(itemsIn(lines, "holding ")).isNotEmpty().allMatch(handled::contains);
        assertThat(queue.stats(LONG).dead()).isZero();
    }

    private static List<String> itemsIn(List<String> lines, String prefix) {
        return lines.stream()
                .filter(line -> line.startsWith(prefix))
                .map(line -> line.substring(prefix.length()))
                .toList();
    }

    /** A producer if it is given a name for its items, and otherwise a worker. */
    static final class Party {
        public static void main(String[] args) throws Exception {
            SessionManager session = SessionManager.builder(args[0])
                    .sessionTimeout(Duration.ofSeconds(3))
                    .build();
            WorkQueue<String> queue =
                    WorkQueue.builder(session, args[1], Codec.utf8()).build();
            if (args.length == 2) {
                AtomicInteger started = new AtomicInteger();
                queue.consume(4, delivery -> {
                    if (started.incrementAndGet() > HANDLED_BEFORE_THE_KILL) {
                        System.out.println("holding " + delivery.item());
                        new CountDownLatch(1).await();
                    }
                    System.out.println("handled " + delivery.item());
                });
            }
            Semaphore window = new Semaphore(8);
            for (int i = 0; args.length == 3 && i < 20_000; i++) {
                String item = args[2] + "-" + i;
                window.acquire();
                queue.putAsync(item)
                        .thenRun(() -> System.out.println("accepted " + item))
                        .whenComplete((none, error) -> window.release());
            }
            System.in.read();
        }
    }
}
