package dev.baton.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.baton.locks.FairLock;
import dev.baton.locks.Hold;
import dev.baton.locks.KeyedLocks;
import dev.baton.queues.Codec;
import dev.baton.queues.PolledDelivery;
import dev.baton.queues.WorkQueue;
import dev.baton.session.SessionManager;
import dev.baton.testkit.Link;
import dev.baton.testkit.SeenRequest;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StatusIT extends OnOneServer {
    @Test
    void findsEveryRecipeUnderAPathAndWritesNothing() throws Exception {
        Shop shop = keep(new Shop(SERVER.connectString(), path));
        SERVER.client()
                .create()
                .creatingParentsIfNeeded()
                .forPath(path + "/other/app/config", "{\"not\": \"a route\"}".getBytes(UTF_8));
        assertThat(baton("status PATH").output().replace(path, "").replaceAll(" +", " "))
                .containsSubsequence(
                        "/locks/catalogue shared holding search-1",
                        "/locks/exports semaphore of 4 holding reports-1",
                        "/locks/stock exclusive holding checkout-1 " + shop.stockHold.token(),
                        "/locks/stock exclusive waiting checkout-2",
                        "/turns/deploy turn holding eu-west",
                        "/turns/deploy turn waiting us-east",
                        "/elections/billing master billing-1 billing-1:9000",
                        "/elections/billing standby billing-2",
                        "/queues/mail 42 0 1 1",
                        "/services orders registered orders-1:8080",
                        "/services orders draining orders-2:8080")
                .doesNotContain(Shop.ACCESS_TOKEN, "/other");

        Link link = keep(SERVER.newLink());
        JsonNode status = baton("status PATH --json -c " + link.connectString()).json();
        assertThat(status.at("/locks/2/holders/0/token").asLong()).isEqualTo(shop.stockHold.token());
        assertThat(status.at("/locks/2/holders/0/ageMillis").asLong()).isPositive();
        assertThat(status.at("/elections/0/master/label").asText()).isEqualTo("billing-1");
        assertThat(status.at("/queues/0/dead").asInt()).isEqualTo(1);
        assertThat(status.toString()).doesNotContain(Shop.ACCESS_TOKEN);
        assertThat(link.requests()).isNotEmpty().noneMatch(SeenRequest::isWrite);
    }

    @Test
    void tellsAHungHandlerAFailingItemAndNoConsumerApart() throws Exception {
        WorkQueue<String> hung = queueAt("/hung");
        String held = hung.put("slow", PATIENCE);
        PolledDelivery<String> delivery = hung.poll(PATIENCE).orElseThrow();
        WorkQueue<String> failing = queueAt("/failing");
        String bad = failing.put("bad", PATIENCE);
        failing.poll(PATIENCE).orElseThrow().retry("no such mailbox", PATIENCE);
        WorkQueue<String> unattended = queueAt("/unattended");
        unattended.put("waits", PATIENCE);
        unattended.control().pause(PATIENCE);

        assertThat(baton("status PATH").output().replace(path, "").replaceAll(" +", " "))
                .containsSubsequence(
                        "/failing idle tester",
                        "/failing failed before " + bad + " 1 no such mailbox",
                        "/hung holding tester " + held + " 1 ",
                        "/unattended paused",
                        "/unattended no consumer");
        JsonNode queues = baton("status PATH --json").json().path("queues");
        assertThat(queues.at("/0/lastError/error").asText()).isEqualTo("no such mailbox");
        assertThat(queues.at("/1/held/0/consumer")).isEqualTo(queues.at("/1/consumers/0/id"));
        assertThat(queues.at("/1/held/0/heldMillis").asLong()).isPositive();
        assertThat(queues.at("/2/consumers").isArray()).isTrue();
        assertThat(queues.at("/2/consumers")).isEmpty();
        delivery.ack(PATIENCE);
    }

    private WorkQueue<String> queueAt(String name) {
        return keep(WorkQueue.builder(SESSION, path + name, Codec.utf8())
                .backoff(Duration.ofHours(1), Duration.ofHours(1))
                .build());
    }

    @Test
    void amongManyKeysItShowsTheStuckOnesAndSaysWhatItLeftOut() throws Exception {
        KeyedLocks keys = KeyedLocks.of(SESSION, path);
        keep(keys.forKey("z-oldest").acquire(PATIENCE));
        List<CompletableFuture<Hold>> holds = IntStream.range(0, 1_200)
                .mapToObj(key -> keys.forKey("key-" + key).acquireAsync())
                .toList();
        holds.forEach(hold -> keep(hold.join()));
        CompletableFuture<Hold> waiter = keys.forKey("key-1199").acquireAsync();
        keep(() -> waiter.cancel(false));
        eventually(() -> keys.forKey("key-1199").participants(PATIENCE).size() == 2);

        JsonNode status = baton("status PATH --json --limit 2").json();
        assertThat(status.path("locks").findValuesAsText("path"))
                .containsExactly(path + "/key-1199", path + "/z-oldest");
        assertThat(status.at("/locks/0/oldestWaiterMillis").asLong()).isPositive();
        assertThat(status.at("/locks/1/holders/0/heldMillis").asLong()).isPositive();
        assertThat(status.at("/problems/0").asText()).contains(path, "left out 1,199 of the 1,201 paths", "--limit");
    }

    @Test
    void cutsLongLinesShortReportsWhatItCannotReadAndDisarmsText() throws Exception {
        FairLock lock = FairLock.of(SESSION, path + "/lock");
        keep(lock.withLabel("\033]0;title\007\u009b2J\u202e\nforged").acquire(PATIENCE));
        for (int i = 0; i < 120; i++) {
            CompletableFuture<Hold> waiter = lock.acquireAsync();
            keep(() -> waiter.cancel(false));
        }
        eventually(() -> lock.participants(PATIENCE).size() == 121);
        SessionManager owner = keep(SessionManager.builder(SERVER.connectString())
                .digest("owner", "secret")
                .build());
        FairLock.of(owner, path + "/private").acquire(PATIENCE);

        TestProcess status = baton("status PATH").exits(0);
        assertThat(status.out())
                .contains("\\u001b]0;title\\u0007\\u009b2J\\u202e\\u000aforged", "and 110 more")
                .matches("[ -~\n]*");
        assertThat(status.err()).isEqualTo("baton: " + path + "/private: access denied\n");
        TestProcess json = baton("status PATH --json");
        assertThat(json.output()).matches("[ -~]*\n");
        assertThat(json.json().at("/locks/0/waiting").asInt()).isEqualTo(120);
        assertThat(json.json().at("/problems")).hasSize(1);
    }
}
