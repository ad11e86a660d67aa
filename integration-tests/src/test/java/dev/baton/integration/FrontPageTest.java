package dev.baton.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.locks.Hold;
import dev.baton.locks.KeyedLocks;
import dev.baton.queues.Codec;
import dev.baton.queues.PutOptions;
import dev.baton.queues.QueueConsumer;
import dev.baton.queues.WorkQueue;
import dev.baton.schedules.Schedule;
import dev.baton.schedules.Timetable;
import dev.baton.session.InvalidInputException;
import dev.baton.session.SessionManager;
import dev.baton.shards.ShardGroup;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.ZooKeeperExtension;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Runs the README's examples, together on one session as it shows them. */
@ExtendWith(ZooKeeperExtension.class)
class FrontPageTest {
    private final List<String> done = new CopyOnWriteArrayList<>();
    private final Set<Integer> polled = ConcurrentHashMap.newKeySet();

    @Test
    void theExamplesDoTheirJobs(LocalZooKeeper zooKeeper) throws Exception {
        String connectString = zooKeeper.connectString();

        SessionManager session = SessionManager.builder(connectString).build();
        Duration timeout = Duration.ofSeconds(30);

        try (session) {
            KeyedLocks orders = KeyedLocks.of(session, "/locks/orders");
            try (Hold hold = orders.forKey("order 17").acquire(timeout)) {
                ship("order 17", hold.token());
            }

            Timetable nightly = Timetable.cron("30 2 * * *", ZoneId.of("Europe/Berlin"));
            Schedule invoices =
                    Schedule.builder(session, "/schedules/invoices", nightly).start(run -> sendInvoices(run.slot()));

            ShardGroup feeds = ShardGroup.builder(session, "/shards/feeds", 32)
                    .runWhileOwner(shard -> pollUntilInterrupted(shard.index()))
                    .join();

            WorkQueue<String> mail = WorkQueue.builder(session, "/queues/mail", Codec.utf8())
                    .deduplicationWindow(Duration.ofMinutes(5))
                    .build();
            mail.put("Welcome!", PutOptions.NONE.withDeduplicationId("welcome-17"), timeout);
            QueueConsumer senders = mail.consume(8, delivery -> send(delivery.item()));

            try (invoices;
                    feeds;
                    senders) {
                await().atMost(timeout).until(() -> polled.size() == 32);
                // The trigger is refused until the member has stored the schedule.
                await().atMost(timeout)
                        .ignoreException(InvalidInputException.class)
                        .untilAsserted(() ->
                                Schedule.control(session, "/schedules/invoices").trigger(timeout));
                await().atMost(timeout)
                        .untilAsserted(() -> assertThat(done).contains("shipped order 17", "invoices", "Welcome!"));
            }
            assertThat(polled).isEmpty();
        }
    }

    private void ship(String order, long token) {
        assertThat(token).isPositive();
        done.add("shipped " + order);
    }

    private void sendInvoices(Instant slot) {
        assertThat(slot).isAfter(Instant.EPOCH);
        done.add("invoices");
    }

    private void pollUntilInterrupted(int feed) throws InterruptedException {
        polled.add(feed);
        try {
            new CountDownLatch(1).await();
        } finally {
            polled.remove(feed);
        }
    }

    private void send(String mail) {
        done.add(mail);
    }
}
