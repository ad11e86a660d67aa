package dev.baton.queues;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.session.AccessDeniedException;
import dev.baton.session.SessionManager;
import dev.baton.testkit.Link;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;
import org.junit.jupiter.api.Test;

class WorkQueueAccessTest extends ZooKeeperFixture {
    @Test
    void protectedQueueCarriesOnAfterItsSessionExpires() throws Exception {
        // At the top, since a parent that it made would shut other tests out.
        String root = "/" + UUID.randomUUID();
        try (Link link = zooKeeper.newLink();
                SessionManager session = SessionManager.builder(link.connectString())
                        .digest("shop", "secret")
                        .build()) {
            WorkQueue<String> queue =
                    WorkQueue.builder(session, root, Codec.utf8()).build();
            List<String> handled = collect(queue);
            queue.put("before", LONG);
            awaitEmpty(queue);
            long expired = link.sessionId();
            link.expireSession();
            eventually(() -> assertThat(link.sessionId()).isNotIn(0L, expired));

            queue.put("after", LONG);
            eventually(() -> assertThat(handled).containsExactly("before", "after"));
            WorkQueue<String> stranger =
                    WorkQueue.builder(linked().session, root, Codec.utf8()).build();
            assertThatThrownBy(() -> stranger.put("x", LONG)).isInstanceOf(AccessDeniedException.class);
        }
    }

    @Test
    void refusedLoginFailsWhatWaitsAndWhatFollows() throws Exception {
        try (Link link = zooKeeper.newLink()) {
            link.holdReplies();
            try (SessionManager session = SessionManager.builder(link.connectString())
                    .configureCurator(curator -> curator.authorization("no-such-scheme", new byte[1]))
                    .build()) {
                WorkQueue<String> queue =
                        WorkQueue.builder(session, path, Codec.utf8()).build();
                List<CompletableFuture<?>> waiting = List.of(
                        queue.putAsync("x"),
                        queue.consume(1, delivery -> {}).whenStopped().toCompletableFuture());
                link.heal();

                for (CompletableFuture<?> each : waiting) {
                    assertThatThrownBy(() -> each.get(30, SECONDS)).hasCauseInstanceOf(AccessDeniedException.class);
                }
                assertThatThrownBy(() -> queue.poll(LONG)).isInstanceOf(AccessDeniedException.class);
            }
        }
    }

    @Test
    void refusedOutcomeDoesNotStrandItsItemWhenItsNeighbourIsGivenBack() throws Exception {
        WorkQueue<String> queue = queue();
        queue.putAll(List.of("overwritten", "waiting"), LONG);
        zooKeeper.client().setData().forPath(path + "/p0/0/0000000000", "junk".getBytes(UTF_8));
        allowOnDeadLetters(ZooDefs.Perms.READ | ZooDefs.Perms.ADMIN);
        // No handler ever starts, so the neighbour still waits when the dead letter is refused.
        try (SessionManager session = SessionManager.builder(zooKeeper.connectString())
                .callbackExecutor(task -> {})
                .build()) {
            WorkQueue.builder(session, path, Codec.utf8()).build().consume(2, delivery -> {});
            eventually(() -> assertThat(zooKeeper.client().getData().forPath(path + "/p0"))
                    .asString()
                    .endsWith("0 2"));
            eventually(() -> assertThat(children("/workers")).isEmpty());
        }
        allowOnDeadLetters(ZooDefs.Perms.ALL);

        assertThat(drain(queue)).containsExactly("waiting");
        assertThat(queue.stats(LONG).dead()).isOne();
    }

    private void allowOnDeadLetters(int permissions) throws Exception {
        zooKeeper
                .client()
                .setACL()
                .withACL(List.of(new ACL(permissions, ZooDefs.Ids.ANYONE_ID_UNSAFE)))
                .forPath(path + "/dead");
    }
}
