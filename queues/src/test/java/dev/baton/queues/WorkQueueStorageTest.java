package dev.baton.queues;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.queues.internal.Engine;
import dev.baton.queues.internal.Item;
import dev.baton.queues.internal.Outbox;
import dev.baton.queues.internal.Put;
import dev.baton.queues.internal.QueueOptions;
import dev.baton.queues.internal.SettingValues;
import dev.baton.queues.internal.zk.ZooKeeperEngine;
import dev.baton.session.AccessDeniedException;
import dev.baton.session.Grant;
import dev.baton.session.IncompatibleException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.SessionManager;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.testkit.SeenRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.junit.jupiter.api.Test;

class WorkQueueStorageTest extends ZooKeeperFixture {
    private static final String FIRST_ITEM = "/p0/0/0000000000";
    private static final List<ACL> READ_ONLY = List.of(new ACL(ZooDefs.Perms.READ, new Id("world", "anyone")));

    @Test
    void backlogPastOneListingDrainsBesideAGrantAndLeavesTheSameNodes() throws Exception {
        LinkedClient client = linked();
        WorkQueue<String> queue = queue(client, options -> options);
        queue.settings(LONG);
        int nodesWhenNew = nodes().size();
        try (Ticket ticket = TurnQueue.of(client.session, path + "-turn").join("holder", LONG)) {
            Grant grant = ticket.awaitTurn(LONG);
            queue.putAll(numbers(80_000), LONG);
            assertThat(children("/p0")).hasSizeGreaterThan(5);

            assertThat(drain(queue).equals(numbers(80_000))).isTrue();
            assertThat(grant.isValid()).isTrue();
        }
        queue.close();
        eventually(() -> assertThat(nodes()).hasSize(nodesWhenNew));
    }

    @Test
    void racingProducersAndConsumersCrossSegmentsWithNoLossOrRepeat() throws Exception {
        List<CompletableFuture<String>> puts = new ArrayList<>();
        List<List<String>> handled = List.of(collect(queue()), collect(queue()), collect(queue()));
        List<WorkQueue<String>> producers = List.of(queue(), queue(), queue());
        for (int i = 0; i < 20_000; i++) {
            puts.add(producers.get(i % 3).putAsync(Integer.toString(i)));
        }
        assertThat(puts.stream().map(CompletableFuture::join).collect(Collectors.toSet()))
                .hasSize(20_000);

        awaitEmpty(producers.get(0));
        List<Integer> all =
                handled.stream().flatMap(List::stream).map(Integer::valueOf).toList();
        assertThat(all.size()).isEqualTo(20_000);
        assertThat(all.stream().distinct().count()).isEqualTo(20_000);
    }

    @Test
    void delaysRetriesAndDeadLettersLeaveNoNodes() throws Exception {
        WorkQueue<String> queue = queue(options -> quickRetries(options).maxAttempts(2));
        queue.settings(LONG);
        List<String> whenNew = nodes();
        queue.putAll(numbers(50), PutOptions.ofDelay(Duration.ofMillis(20)), LONG);
        queue.consume(4, delivery -> {
            throw new IllegalStateException();
        });
        awaitEmpty(queue);

        assertThat(queue.deadLetters().purgeAll(LONG)).isEqualTo(50);
        eventually(() -> assertThat(children("/delayed")).isEmpty());
        queue.close();
        eventually(() -> assertThat(nodes()).hasSameElementsAs(whenNew));
    }

    @Test
    void putsThatArriveTogetherShareATransaction() throws Exception {
        LinkedClient client = linked();
        WorkQueue<String> queue = queue(client, options -> options);
        queue.put("alone", LONG);
        client.link.resetCounts();
        client.link.holdReplies();
        List<CompletableFuture<String>> puts =
                numbers(500).stream().map(queue::putAsync).toList();
        client.link.heal();
        puts.forEach(CompletableFuture::join);

        assertThat(client.link.requests()).filteredOn(LinkedClient::isPut).hasSizeBetween(1, 2);
    }

    @Test
    void usersCodecCarriesItsOwnType() throws Exception {
        Codec<Duration> codec =
                Codec.of(item -> item.toString().getBytes(UTF_8), bytes -> Duration.parse(new String(bytes, UTF_8)));
        WorkQueue<Duration> queue = client().builder(codec).build();
        queue.put(Duration.ofHours(3), LONG);

        assertThat(queue.poll(LONG).orElseThrow().item()).isEqualTo(Duration.ofHours(3));
    }

    @Test
    void shortLivedProducersSpreadOverAPeriodsBuckets() throws Exception {
        LinkedClient client = linked();
        for (String item : numbers(10)) {
            try (WorkQueue<String> queue = queue(client, options -> options)) {
                queue.put(item, PutOptions.ofDelay(Duration.ofDays(1)), LONG);
            }
        }

        assertThat(nodes().stream()
                        .filter(node -> node.matches(".*/delayed/\\d+/\\d+"))
                        .map(bucket -> bucket.substring(bucket.length() - 2))
                        .distinct())
                .hasSizeGreaterThan(1);
    }

    @Test
    void keyThatIsNotUnicodeIsRefusedRatherThanAltered() {
        assertThatThrownBy(() -> PutOptions.ofKey("order-\ud800")).isInstanceOf(InvalidInputException.class);
    }

    @Test
    void onePutCostsFewRequestsWithFiftyIdleConsumers() throws Exception {
        List<LinkedClient> clients = numbers(10).stream().map(n -> linked()).toList();
        WorkQueue<String> producer = queue();
        producer.settings(LONG);
        for (int i = 0; i < 50; i++) {
            queue(clients.get(i % 10), options -> options).consume(1, delivery -> {});
        }
        eventually(() -> assertThat(children("")).contains("idle", "keeper"));
        eventually(() -> assertThat(children("/idle")).hasSize(50));
        eventually(() ->
                assertThat(requestsDuring(clients, () -> producer.stats(LONG))).isZero());

        for (int i = 0; i < 3; i++) {
            long requests = requestsDuring(clients, () -> {
                producer.put("one", LONG);
                awaitEmpty(producer);
            });
            assertThat(requests).isBetween(1L, 30L);
        }
    }

    private interface Step {
        void run() throws Exception;
    }

    private static long requestsDuring(List<LinkedClient> clients, Step step) throws Exception {
        clients.forEach(client -> client.link.resetCounts());
        step.run();
        return clients.stream()
                .flatMap(client -> client.link.requests().stream())
                .filter(request -> !request.isHeartbeat())
                .count();
    }

    @Test
    void deadLettersLapseAfterTheirRetention() throws Exception {
        WorkQueue<String> queue = queue(options -> options.maxAttempts(1).deadLetterRetention(Duration.ofMillis(200)));
        queue.put("bad", LONG);
        take(queue).retry("no good", LONG);

        eventually(() -> {
            zooKeeper.reapContainers();
            assertThat(children("/dead")).isEmpty();
        });
        assertThat(queue.stats(LONG).isEmpty()).isTrue();
    }

    @Test
    void itemsChangedByHandNeitherBlockTheQueueNorUseUpItsCapacity() throws Exception {
        WorkQueue<String> queue = queue(options -> options.capacity(4));
        queue.putAll(List.of("deleted early", "overwritten", "deleted late", "fine"), LONG);
        zooKeeper.client().delete().forPath(path + FIRST_ITEM);
        zooKeeper.client().setData().forPath(path + "/p0/0/0000000001", "junk".getBytes(UTF_8));
        zooKeeper.client().create().forPath(path + "/returned/notes");
        PolledDelivery<String> late = take(queue);
        zooKeeper.client().delete().forPath(path + "/p0/0/0000000002");
        late.ack(LONG);

        assertThat(take(queue).item()).isEqualTo("fine");
        assertThat(queue.deadLetters().list(9, LONG))
                .singleElement()
                .satisfies(letter -> assertThat(letter.bytes()).asString().isEqualTo("junk"));
        assertThat(queue.putAll(numbers(3), LONG)).hasSize(3);
    }

    @Test
    void placeOfADelayedItemDeletedByHandComesBackWithAWriteToFinished() throws Exception {
        WorkQueue<String> queue = queue(options -> options.capacity(1));
        queue.put("deleted", PutOptions.ofDelay(Duration.ofDays(1)), LONG);
        zooKeeper
                .client()
                .delete()
                .deletingChildrenIfNeeded()
                .forPath(path + "/delayed/" + children("/delayed").get(0));
        CompletableFuture<String> waiting = queue.putAsync("next");
        eventually(() -> assertThatThrownBy(() -> queue.put("late", SHORT)).isInstanceOf(QueueFullException.class));

        zooKeeper.client().setData().forPath(path + "/finished", new byte[0]);

        waiting.get(30, SECONDS);
        assertThat(drain(queue)).containsExactly("next");
    }

    @Test
    void itemOfANewerFormatIsRefusedAndLeftAlone() throws Exception {
        WorkQueue<String> queue = queue();
        queue.put("x", LONG);
        byte[] newer = "baton-item/3\nwho knows".getBytes(UTF_8);
        zooKeeper.client().setData().forPath(path + FIRST_ITEM, newer);

        assertThatThrownBy(() -> queue.poll(LONG))
                .isInstanceOf(IncompatibleException.class)
                .hasMessageContaining("baton-item/3");
        assertThat(zooKeeper.client().getData().forPath(path + FIRST_ITEM)).isEqualTo(newer);
        assertThat(queue.stats(LONG).ready()).isOne();
    }

    @Test
    void missingParentsAreMadeUpToADeletedChrootAndGoWithTheQueue() throws Exception {
        try (SessionManager session =
                SessionManager.builder(zooKeeper.connectString() + path).build()) {
            WorkQueue.builder(session, "/first", Codec.utf8()).build().settings(LONG);
            zooKeeper.client().delete().deletingChildrenIfNeeded().forPath(path);

            WorkQueue.builder(session, "/shop/queues/mail", Codec.utf8())
                    .build()
                    .settings(LONG);
        }

        zooKeeper.client().delete().deletingChildrenIfNeeded().forPath(path + "/shop/queues/mail");
        eventually(() -> {
            zooKeeper.reapContainers();
            assertThat(zooKeeper.client().checkExists().forPath(path)).isNull();
        });
    }

    @Test
    void pathInOtherUseIsRefused() throws Exception {
        zooKeeper.client().create().creatingParentsIfNeeded().forPath(path + "/queue-0000000000");

        assertThatThrownBy(() -> queue().put("x", LONG)).isInstanceOf(IncompatibleException.class);
        assertThat(children("")).hasSize(1);
    }

    @Test
    void removedLinesAndBucketsAreMadeAgain() throws Exception {
        WorkQueue<String> queue = queue();
        for (String item : numbers(5)) {
            queue.put(item, PutOptions.ofDelay(Duration.ofMillis(1)), LONG);
            assertThat(drain(queue)).containsExactly(item);
            zooKeeper.reapContainers();
        }
    }

    @Test
    void emptyParentsDeletedInATightLoopNeverSurface() throws Exception {
        String root = path + "/parent/queue";
        WorkQueue<String> queue = quickRetries(WorkQueue.builder(linked().session, root, Codec.utf8()))
                .maxAttempts(2)
                .build();
        AtomicBoolean done = new AtomicBoolean();
        FutureTask<Boolean> janitor = new FutureTask<>(() -> {
            while (!done.get()) {
                for (String parent : List.of(path + "/parent", path, root + "/idle", root + "/keeper")) {
                    deleteIfEmpty(parent);
                }
                deleteEmptyBelow(root + "/delayed", 2);
                deleteEmptyBelow(root + "/dead", 2);
            }
            return true;
        });
        new Thread(janitor).start();
        try {
            for (String item : numbers(3)) {
                String id = queue.put(item, PutOptions.ofDelay(Duration.ofMillis(1)), LONG);
                take(queue).retry("again", LONG);
                take(queue).retry("enough", LONG);
                assertThat(queue.deadLetters().purge(id, LONG)).isTrue();
            }
        } finally {
            done.set(true);
        }
        janitor.get(30, SECONDS);
        assertThat(queue.stats(LONG).isEmpty()).isTrue();
    }

    private void deleteEmptyBelow(String parent, int levels) throws Exception {
        try {
            for (String name : zooKeeper.client().getChildren().forPath(parent)) {
                if (levels > 1) {
                    deleteEmptyBelow(parent + "/" + name, levels - 1);
                }
                deleteIfEmpty(parent + "/" + name);
            }
        } catch (KeeperException.NoNodeException gone) {
            // Not made yet, or removed by the queue.
        }
    }

    private void deleteIfEmpty(String node) throws Exception {
        try {
            zooKeeper.client().delete().quietly().forPath(node);
        } catch (KeeperException.NotEmptyException inUse) {
            // It gets another try in the next round.
        }
    }

    @Test
    void ofTwoMovesFromOneSourceInOneBatchTheFirstApplies() throws Exception {
        WorkQueue<String> queue = queue();
        queue.settings(LONG);
        String source = zooKeeper.client().create().forPath(path + "/dead/letter");
        Engine.Factory engines = ZooKeeperEngine.on(Core.of(linked().session));
        AtomicReference<Engine> engine = new AtomicReference<>();
        Outbox outbox = new Outbox(engines.runtime(), path, () -> engine.get().putsWaiting(), count -> {}, () -> {});
        engine.set(engines.create().apply(new QueueOptions(path, SettingValues.NONE, null, true, false), outbox));
        Item item = new Item("0".repeat(24), null, 0, 0, "requeued".getBytes(UTF_8));

        assertThat(outbox.store(List.of(Put.move(item, source), Put.move(item, source)), Deadline.after(LONG)))
                .containsExactly(item.id(), "");
        assertThat(drain(queue)).containsExactly("requeued");
    }

    @Test
    void deletedQueueIsMadeAgainByTheNextPut() throws Exception {
        WorkQueue<String> queue = queue();
        queue.put("old", LONG);
        zooKeeper.client().delete().deletingChildrenIfNeeded().forPath(path);

        queue.put("new", LONG);
        assertThat(drain(queue)).containsExactly("new");
    }

    @Test
    void deniedAccessSurfacesOnceAndNoRightIsNeededAboveTheRoot() throws Exception {
        zooKeeper.client().create().creatingParentsIfNeeded().forPath(path + "/allowed", new byte[0]);
        zooKeeper.client().setACL().withACL(READ_ONLY).forPath(path);
        LinkedClient client = linked();
        WorkQueue<String> denied = WorkQueue.builder(client.session, path + "/denied", Codec.utf8())
                .build();

        assertThatThrownBy(() -> denied.put("x", LONG)).isInstanceOf(AccessDeniedException.class);
        assertThatThrownBy(() -> denied.consume(1, delivery -> {})
                        .whenStopped()
                        .toCompletableFuture()
                        .get(30, SECONDS))
                .hasCauseInstanceOf(AccessDeniedException.class);
        assertThat(client.link.requests()).filteredOn(SeenRequest::isWrite).hasSize(2);
        WorkQueue<String> allowed = WorkQueue.builder(client.session, path + "/allowed", Codec.utf8())
                .build();
        allowed.put("x", LONG);
        assertThat(drain(allowed)).containsExactly("x");
    }

    @Test
    void deniedDeadLetterStopsTheConsumerAndKeepsTheItem() throws Exception {
        WorkQueue<String> queue = queue(options -> options.maxAttempts(1));
        queue.put("kept", LONG);
        zooKeeper.client().setACL().withACL(READ_ONLY).forPath(path + "/dead");
        QueueConsumer consumer = queue.consume(1, delivery -> {
            throw new IllegalStateException();
        });

        assertThatThrownBy(() -> consumer.whenStopped().toCompletableFuture().get(30, SECONDS))
                .hasCauseInstanceOf(AccessDeniedException.class);
        assertThat(drain(queue)).containsExactly("kept");
    }
}
