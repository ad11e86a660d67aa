package dev.baton.spring;

import static dev.baton.spring.Apps.PATIENCE;
import static dev.baton.spring.Apps.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.schedules.Run;
import dev.baton.shards.Shard;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.transaction.annotation.Transactional;

/** Runs the manual's first example. */
class ShopExampleTest {
    public record Order(long id) {}

    record Mail(String to) {}

    static class Outside {
        final Set<String> done = ConcurrentHashMap.newKeySet();

        void take(Order order, long token) {
            done.add("order " + order.id() + (token > 0 ? " with a token" : ""));
        }

        void invoice(Instant slot) {
            done.add(slot.isAfter(Instant.EPOCH) ? "invoices" : "no slot");
        }

        void deliver(Mail mail) {
            done.add("mail to " + mail.to());
        }

        void readNext(int feed) throws InterruptedException {
            done.add("feed " + feed);
            new CountDownLatch(1).await();
        }
    }

    static class Shop {
        @Autowired
        Outside stock, books, post, feeds;

        @Locked(name = "orders", key = "#order.id", timeout = "5s")
        @Transactional
        public void ship(Order order) {
            stock.take(order, CurrentGrant.get().token());
        }

        @ClusterScheduled(name = "invoices", cron = "${invoices.cron}", zone = "Europe/Berlin")
        void sendInvoices(Run run) {
            books.invoice(run.slot());
        }

        @QueueListener(name = "mail", concurrency = "8")
        void send(Mail mail) {
            post.deliver(mail);
        }

        @ShardWorker(name = "feeds", count = "32")
        void poll(Shard shard) throws InterruptedException {
            while (shard.isOwned()) {
                feeds.readNext(shard.index());
            }
        }
    }

    @Test
    void everyAnnotationWorksWithNoGlue() throws Exception {
        try (Apps apps = new Apps().with("invoices.cron", "* * * * * *")) {
            ConfigurableApplicationContext app = apps.start(Database.class, Outside.class, Shop.class);
            Queues queues = app.getBean(Queues.class);
            Mail mail = new Mail("ann");
            Duration timeout = PATIENCE;

            app.getBean(Shop.class).ship(new Order(17));
            queues.get("mail", Mail.class).put(mail, timeout);

            Set<String> done = app.getBean(Outside.class).done;
            until(() -> done.size() == 35);
            assertThat(done).contains("order 17 with a token", "invoices", "mail to ann", "feed 0", "feed 31");
        }
    }
}
