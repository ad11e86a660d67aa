package dev.baton.shards;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.session.BatonException;
import dev.baton.session.SessionManager;
import dev.baton.testkit.Link;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.SeenRequest;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZKUtil;

/** One test's group: its path, its members on links of their own, and an operator's view of the tree. */
final class Fleet implements AutoCloseable {
    static final Duration WAIT = Duration.ofSeconds(60);
    static final Duration SHORT_SESSION = Duration.ofSeconds(4);
    static final Duration NEVER = Duration.ofHours(1);

    interface Step {
        void run(Shard shard) throws Exception;
    }

    final String path = "/shards/" + UUID.randomUUID();
    int count = 6;

    private final LocalZooKeeper zooKeeper;
    private final List<AutoCloseable> resources = new CopyOnWriteArrayList<>();
    private final Map<Integer, List<Shard>> grants = new HashMap<>();
    private final List<String> overlaps = new CopyOnWriteArrayList<>();
    private final List<String> disorders = new CopyOnWriteArrayList<>();
    private boolean overlapExpected;

    Fleet(LocalZooKeeper zooKeeper) {
        this.zooKeeper = zooKeeper;
    }

    static void eventually(Callable<Boolean> condition) {
        await().atMost(WAIT).pollInSameThread().pollInterval(10, MILLISECONDS).until(condition);
    }

    static void throughout(Duration time, Callable<Boolean> condition) throws Exception {
        long end = System.nanoTime() + time.toNanos();
        do {
            assertThat(condition.call()).isTrue();
            Thread.sleep(10);
        } while (System.nanoTime() - end < 0);
    }

    <T extends AutoCloseable> T closing(T resource) {
        resources.add(0, resource);
        return resource;
    }

    Member member(String id) {
        return member(id, Duration.ofSeconds(60));
    }

    Member member(String id, Duration sessionTimeout) {
        Link link = closing(zooKeeper.newLink());
        MeterRegistry meters = new SimpleMeterRegistry();
        SessionManager session = closing(SessionManager.builder(link.connectString())
                .sessionTimeout(sessionTimeout)
                .meterRegistry(meters)
                .build());
        closing(link::heal);
        return new Member(id, link, session, meters);
    }

    /** Waits until these members own every shard between them, evenly, and their listeners have heard all of it. */
    void awaitBalance(Member... members) {
        eventually(() -> {
            IntSummaryStatistics sizes =
                    Stream.of(members).mapToInt(Member::size).summaryStatistics();
            return sizes.getSum() == count
                    && sizes.getMax() - sizes.getMin() <= 1
                    && Stream.of(members)
                            .allMatch(member -> member.group.state() == MemberState.ACTIVE
                                    && member.held.equals(Set.copyOf(member.group.owned())));
        });
    }

    /** How many grants have begun, in all. */
    synchronized int grantsBegun() {
        return grants.values().stream().mapToInt(List::size).sum();
    }

    /** An owner that cannot hear that its node was deleted by hand does overlap with its successor. */
    void expectOverlap() {
        overlapExpected = true;
    }

    /** Matches the transactions that take a shard (a create) or give one up (a delete). */
    Predicate<SeenRequest> ownerWrite(SeenRequest.Kind kind) {
        return request -> request.contains(kind)
                && request.paths().stream().anyMatch(each -> each.startsWith(path + "/live/owners/"));
    }

    void expire(long sessionId) {
        zooKeeper.expire(sessionId);
    }

    CuratorFramework operator() {
        return zooKeeper.client();
    }

    List<String> children(String child) throws Exception {
        return operator().getChildren().forPath(path + child);
    }

    /** Deletes the node and all below it, in one transaction. */
    void delete(String child) throws Exception {
        var client = operator().getZookeeperClient().getZooKeeper();
        List<Op> deletes = new ArrayList<>();
        ZKUtil.listSubTreeBFS(client, path + child).forEach(node -> deletes.add(0, Op.delete(node, -1)));
        client.multi(deletes);
    }

    private synchronized void began(Shard shard) {
        List<Shard> earlier = grants.computeIfAbsent(shard.index(), index -> new ArrayList<>());
        for (Shard other : earlier) {
            // In this order, so that both were valid at the moment of the second look.
            if (shard.isValid() && other.isValid() && shard.isValid()) {
                overlaps.add(shard + " beside " + other);
            }
            if (shard.token() <= other.token() && shard.isValid()) {
                disorders.add(shard + " after " + other);
            }
        }
        earlier.add(shard);
    }

    @Override
    public void close() throws Exception {
        for (AutoCloseable resource : resources) {
            resource.close();
        }
        assertThat(disorders).as("tokens or callbacks out of order").isEmpty();
        if (!overlapExpected) {
            assertThat(overlaps).as("two owners").isEmpty();
        }
    }

    /** A member that records what its listener hears. Unless told otherwise it has no rebalance delay. */
    final class Member implements ShardListener {
        final String id;
        final Link link;
        final SessionManager session;
        final MeterRegistry meters;
        final Set<Shard> held = ConcurrentHashMap.newKeySet();
        final List<Shard> revoked = new CopyOnWriteArrayList<>();
        final List<BatonException> failures = new CopyOnWriteArrayList<>();
        volatile Step onAssigned = shard -> {};
        volatile Step onRevoked = shard -> {};
        ShardGroup group;

        private Member(String id, Link link, SessionManager session, MeterRegistry meters) {
            this.id = id;
            this.link = link;
            this.session = session;
            this.meters = meters;
        }

        Member twinOnSameSession() {
            return new Member(id, link, session, meters);
        }

        Member join() {
            return join(options -> options);
        }

        Member join(UnaryOperator<ShardGroup.Builder> options) {
            group = options.apply(ShardGroup.builder(session, path, count)
                            .memberId(id)
                            .data(id + ":8080")
                            .rebalanceDelay(Duration.ZERO)
                            .stepDownTimeout(WAIT)
                            .backoff(Duration.ofMillis(20), Duration.ofSeconds(1))
                            .listener(this))
                    .join();
            return this;
        }

        Member joined() throws InterruptedException {
            group.awaitJoined(WAIT);
            return this;
        }

        Member owns(int shards) {
            eventually(() -> size() == shards && held.containsAll(group.owned()));
            return this;
        }

        Member reaches(MemberState state) {
            eventually(() -> group.state() == state);
            return this;
        }

        int size() {
            return group.owned().size();
        }

        List<Integer> indexes() {
            return group.owned().stream().map(Shard::index).toList();
        }

        Shard first() {
            return group.owned().get(0);
        }

        double gauge(String name) {
            return meters.get("baton.shards." + name).gauge().value();
        }

        List<SeenRequest> requestsButHeartbeats() {
            return link.requests().stream().filter(seen -> !seen.isHeartbeat()).toList();
        }

        @Override
        public void assigned(Shard shard) throws Exception {
            if (held.stream().anyMatch(other -> other.index() == shard.index())) {
                disorders.add(id + " was assigned " + shard + " twice in a row");
            }
            began(shard);
            held.add(shard);
            onAssigned.run(shard);
        }

        @Override
        public void revoked(Shard shard) throws Exception {
            if (!held.contains(shard) || shard.isOwned()) {
                disorders.add(id + " had " + shard + " revoked out of turn");
            }
            revoked.add(shard);
            try {
                onRevoked.run(shard);
            } finally {
                held.remove(shard);
            }
        }

        @Override
        public void failed(BatonException cause) {
            failures.add(cause);
        }
    }
}
