package dev.baton.shards;

import static dev.baton.shards.Fleet.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.session.SessionManager;
import dev.baton.shards.Fleet.Member;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

/** Runs the examples of the manual. */
class ShardExamplesTest extends OnOneServer {
    private final Set<Integer> working = ConcurrentHashMap.newKeySet();

    private void poll(int feed, long token) {
        assertThat(token).isPositive();
        working.add(feed);
    }

    @Test
    void taskForEachShard() {
        SessionManager session = fleet.member("a").session;

        ShardGroup feeds = ShardGroup.builder(session, "/shards/feeds", 32)
                .runWhileOwner(shard -> {
                    while (shard.isOwned()) {
                        poll(shard.index(), shard.token());
                        Thread.sleep(1_000);
                    }
                })
                .join();

        eventually(() -> working.size() == 32);
        feeds.close();
    }

    private long copyBatch(int index, long offset) throws InterruptedException {
        if (offset == 300) {
            working.add(index);
            Thread.sleep(Long.MAX_VALUE);
        }
        return offset + 100;
    }

    @Test
    void checkpoints() {
        ShardTask copy = shard -> {
            long offset = shard.checkpoint().map(Long::parseLong).orElse(0L);
            try {
                while (shard.isOwned()) {
                    offset = copyBatch(shard.index(), offset);
                }
            } finally {
                shard.saveCheckpoint(Long.toString(offset), Duration.ofSeconds(5));
            }
        };

        Member a = fleet.member("a").join(options -> options.runWhileOwner(copy));
        eventually(() -> working.size() == 6);
        a.group.close();
        assertThat(fleet.member("b").join().owns(6).group.owned())
                .allSatisfy(shard -> assertThat(shard.checkpoint()).contains("300"));
    }

    @Test
    void askingFromMemoryAndRouting() throws Exception {
        SessionManager session = fleet.member("a").session;

        ShardGroup tenants = ShardGroup.builder(session, "/shards/tenants", 1024)
                .data("10.0.0.7:8080")
                .join();
        Optional<Shard> shard = tenants.shardFor("tenant-7");

        eventually(() -> shard.isPresent() || tenants.shardFor("tenant-7").isPresent());

        ShardObserver observer = ShardGroup.observe(session, "/shards/tenants");
        ShardView view = observer.awaitCurrent(Duration.ofSeconds(30));
        Optional<String> address = view.ownerFor("tenant-7").map(ShardMember::data);

        assertThat(address).contains("10.0.0.7:8080");
    }

    private void subscribe(int index) {
        working.add(index);
    }

    private void unsubscribe(int index) {
        working.remove(index);
    }

    @Test
    void listener() {
        ShardListener consumers = new ShardListener() {
            @Override
            public void assigned(Shard shard) {
                subscribe(shard.index());
            }

            @Override
            public void revoked(Shard shard) {
                unsubscribe(shard.index());
            }
        };

        ShardGroup group = ShardGroup.builder(fleet.member("a").session, fleet.path, 3)
                .listener(consumers)
                .join();
        eventually(() -> working.size() == 3);
        group.close();
        assertThat(working).isEmpty();
    }
}
