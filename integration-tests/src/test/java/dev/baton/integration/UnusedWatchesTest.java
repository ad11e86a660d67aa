package dev.baton.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.baton.election.CandidateState;
import dev.baton.election.Election;
import dev.baton.election.ElectionObserver;
import dev.baton.locks.FairLock;
import dev.baton.locks.FairSemaphore;
import dev.baton.locks.Hold;
import dev.baton.registry.Endpoint;
import dev.baton.registry.Registration;
import dev.baton.registry.RouteRegistry;
import dev.baton.registry.ServiceDescriptor;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.SessionManager;
import dev.baton.session.internal.client.BlockingClient;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.WatchKind;
import dev.baton.shards.ShardGroup;
import dev.baton.shards.ShardObserver;
import dev.baton.testkit.Link;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.SeenRequest;
import dev.baton.testkit.ZooKeeperExtension;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.zookeeper.AddWatchMode;
import org.apache.zookeeper.AsyncCallback.Children2Callback;
import org.apache.zookeeper.AsyncCallback.ChildrenCallback;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.Watcher.Event.EventType;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** A closed recipe's watches go from the client and the server, and nobody else's do. */
@ExtendWith(ZooKeeperExtension.class)
@Execution(ExecutionMode.CONCURRENT)
class UnusedWatchesTest {
    private static final Duration WAIT = Duration.ofSeconds(60);

    private interface WayToWatch {
        void set(ZooKeeper handle, String path, Watcher watcher) throws Exception;
    }

    private final String path = "/" + UUID.randomUUID();
    private Link link;
    private SessionManager session;

    @BeforeEach
    void connect(Link link) throws InterruptedException {
        this.link = link;
        session = SessionManager.builder(link.connectString())
                .sessionTimeout(WAIT)
                .build();
        session.awaitConnected(WAIT);
    }

    @AfterEach
    void close() {
        session.close();
    }

    @Test
    void noRecipeLeavesOne() throws Exception {
        try (LocalZooKeeper own = LocalZooKeeper.start();
                Link ownLink = own.newLink();
                SessionManager user =
                        SessionManager.builder(ownLink.connectString()).build();
                SessionManager other =
                        SessionManager.builder(own.connectString()).build()) {
            FairLock.of(other, "/lock").acquire(WAIT);
            FairSemaphore.of(other, "/permits", 1).acquire(WAIT);
            Election.builder(other, "/election").join().awaitLeadership(WAIT);
            // Once they have lasted a while: two on the hold's node, two on the permit's, and four of the master's.
            int baseline = await().atMost(WAIT).until(own::watchCount, count -> count == 8);

            for (int i = 0; i < 500; i++) {
                try (ElectionObserver observer = Election.observe(user, "/observed/" + i)) {
                    observer.awaitKnown(WAIT);
                }
            }
            RouteRegistry registry = RouteRegistry.of(user, "/services");
            registry.watchAll(WAIT).close();
            registry.watch(List.of("orders"), WAIT).close();
            registry.watchSettings("orders", WAIT).close();
            registry.subscribe("orders", WAIT).close();
            Registration superseded = registry.register(ServiceDescriptor.of("orders"), Endpoint.of("a", 1), WAIT);
            registry.register(ServiceDescriptor.of("orders"), Endpoint.of("a", 1), WAIT)
                    .deregister(WAIT);
            superseded.close();
            try (Election standby = Election.builder(user, "/election").join()) {
                await().atMost(WAIT).until(() -> standby.state() == CandidateState.STANDBY);
            }
            try (ShardGroup member = ShardGroup.builder(user, "/shards", 4).join();
                    ShardObserver observer = ShardGroup.observe(user, "/shards")) {
                observer.awaitCurrent(WAIT);
                await().atMost(WAIT).until(() -> member.owned().size() == 4);
            }
            Duration brief = Duration.ofMillis(300);
            assertThatThrownBy(() -> FairLock.of(user, "/lock").acquire(brief))
                    .isInstanceOf(DeadlineExceededException.class);
            assertThatThrownBy(() -> FairSemaphore.of(user, "/permits", 1).acquire(brief))
                    .isInstanceOf(DeadlineExceededException.class);

            await().atMost(WAIT)
                    .untilAsserted(() -> assertThat(own.watchCount()).isEqualTo(baseline));
            // A client sends the watches that it still has to its next server.
            ownLink.drop();
            registry.list(WAIT);
            assertThat(ownLink.requests()).extracting(SeenRequest::kind).doesNotContain(SeenRequest.Kind.SET_WATCHES);
        }
    }

    @Test
    void aHandOverSendsNoRemoval(LocalZooKeeper zooKeeper) throws Exception {
        try (SessionManager other =
                SessionManager.builder(zooKeeper.connectString()).build()) {
            Hold first = FairLock.of(other, path).acquire(WAIT);
            CompletableFuture<Hold> second = FairLock.of(session, path).acquireAsync();
            await().atMost(WAIT)
                    .until(() -> link.requests().stream().anyMatch(sent -> sent.kind() == SeenRequest.Kind.GET_DATA));
            first.close();
            second.get().release(WAIT);
        }
        awaitDueRemovals();
        assertThat(removals()).containsExactly(path + "-marker");
    }

    @Test
    void everyWayOfWatchingOnTheSameHandleCarriesOn(LocalZooKeeper zooKeeper) throws Exception {
        List<WayToWatch> ways = List.of(
                (handle, node, watcher) -> handle.exists(node, watcher),
                (handle, node, watcher) -> handle.exists(node, watcher, (rc, p, c, stat) -> {}, null),
                (handle, node, watcher) -> handle.getData(node, watcher, null),
                (handle, node, watcher) -> handle.getData(node, watcher, (rc, p, c, data, stat) -> {}, null),
                (handle, node, watcher) -> handle.getChildren(node, watcher),
                (handle, node, watcher) -> handle.getChildren(node, watcher, null),
                (handle, node, watcher) ->
                        handle.getChildren(node, watcher, (ChildrenCallback) (rc, p, c, names) -> {}, null),
                (handle, node, watcher) ->
                        handle.getChildren(node, watcher, (Children2Callback) (rc, p, c, names, stat) -> {}, null),
                (handle, node, watcher) -> handle.addWatch(node, watcher, AddWatchMode.PERSISTENT),
                (handle, node, watcher) ->
                        handle.addWatch(node, watcher, AddWatchMode.PERSISTENT_RECURSIVE, (rc, p, c) -> {}, null));
        List<String> nodes = new ArrayList<>();
        List<String> heard = new CopyOnWriteArrayList<>();
        for (WayToWatch way : ways) {
            String node = zooKeeper.client().create().forPath(path + "-" + nodes.size());
            nodes.add(node);
            way.set(session.curator().getZookeeperClient().getZooKeeper(), node, event -> {
                if (event.getType() == EventType.NodeDeleted) {
                    heard.add(event.getPath());
                }
            });
            RouteRegistry.of(session, node).watchAll(WAIT).close();
        }
        awaitDueRemovals();

        for (String node : nodes) {
            zooKeeper.client().delete().forPath(node);
        }
        await().atMost(WAIT).untilAsserted(() -> assertThat(heard).isEqualTo(nodes));
    }

    @Test
    void aWatchThatIsBeingArmedAgainStays(LocalZooKeeper zooKeeper) throws Exception {
        Core core = Core.of(session);
        Request.Exists watch = new Request.Exists(path, true);
        new BlockingClient(core, Deadline.after(WAIT)).read(watch);
        leaveMarker();
        link.holdReplies();
        CompletableFuture<WatchedEvent> heard = new CompletableFuture<>();
        core.loop()
                .execute(() -> core.session()
                        .send(watch, answer -> core.session().watch(path, WatchKind.DATA, heard::complete)));
        await().atMost(WAIT).until(() -> removals().contains(path + "-marker"));
        link.heal();

        zooKeeper.client().create().forPath(path);
        assertThat(heard).succeedsWithin(WAIT);
    }

    /** Removals go out in order, so once a later one has been answered, so have those before it. */
    private void awaitDueRemovals() throws Exception {
        leaveMarker();
        await().atMost(WAIT).until(() -> removals().contains(path + "-marker"));
        session.curator().checkExists().forPath(path);
    }

    private void leaveMarker() throws InterruptedException {
        RouteRegistry.of(session, path + "-marker").watchAll(WAIT).close();
    }

    private List<String> removals() {
        return link.requests().stream()
                .filter(request -> request.kind() == SeenRequest.Kind.REMOVE_WATCHES)
                .map(request -> request.paths().get(0))
                .toList();
    }
}
