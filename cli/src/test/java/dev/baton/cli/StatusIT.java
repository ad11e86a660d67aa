package dev.baton.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.baton.locks.FairLock;
import dev.baton.locks.Hold;
import dev.baton.session.SessionManager;
import dev.baton.testkit.Link;
import dev.baton.testkit.SeenRequest;
import java.util.concurrent.CompletableFuture;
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
