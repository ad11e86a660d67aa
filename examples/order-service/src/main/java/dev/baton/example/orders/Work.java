package dev.baton.example.orders;

import dev.baton.queues.Delivery;
import dev.baton.schedules.Run;
import dev.baton.shards.Shard;
import dev.baton.spring.ClusterScheduled;
import dev.baton.spring.CurrentGrant;
import dev.baton.spring.Locked;
import dev.baton.spring.QueueListener;
import dev.baton.spring.ShardWorker;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** One method for each recipe. Where a real service would send mail or read a feed, this one writes to a journal. */
@Service
class Work {
    public record Order(long id, int item) {}

    public record Mail(long order, String text) {}

    private final Database database;

    Work(Database database) {
        this.database = database;
    }

    @Locked(name = "orders", key = "#order.id", timeout = "5s")
    @Transactional
    public void ship(Order order) {
        database.take(order, CurrentGrant.get().token());
    }

    @ClusterScheduled(name = "invoices", cron = "${invoices.cron}", zone = "Europe/Berlin", missed = "all")
    @Transactional
    void sendInvoices(Run run) {
        database.note("invoices", run.slot(), run.attempt());
    }

    @QueueListener(name = "mail", concurrency = "8")
    @Transactional
    void send(Delivery<Mail> mail) {
        database.note("mail", mail.item().order(), mail.attempt());
    }

    @ShardWorker(name = "feeds", count = "32")
    void poll(Shard shard) throws InterruptedException {
        while (shard.isOwned()) {
            database.note("feed", shard.index(), shard.token());
            Thread.sleep(1_000);
        }
    }
}
