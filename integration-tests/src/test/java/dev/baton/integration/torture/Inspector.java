package dev.baton.integration.torture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.baton.integration.torture.Event.NodesLeft;
import dev.baton.integration.torture.Event.Total;
import dev.baton.testkit.internal.ServerProcess;
import java.util.ArrayList;
import java.util.List;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryNTimes;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.data.Stat;

/** Sets up and reads a round's tree with plain Curator, so that no check relies on the code that it judges. */
final class Inspector implements AutoCloseable {
    static final List<String> RECIPES = List.of(
            LockWork.MUTEX,
            LockWork.READ_WRITE,
            KeyedWork.RECIPE,
            LockWork.SEMAPHORE,
            LockWork.TURN,
            LockWork.COUNTER,
            ElectionWork.RECIPE,
            ScheduleWork.RECIPE,
            ShardWork.RECIPE,
            QueueWork.PLAIN,
            QueueWork.ORDERED,
            Flood.RECIPE,
            QueueWork.CONTROLLED,
            RouteWork.RECIPE);

    private static final List<String> COUNTERS = List.of(LockWork.COUNTER, ElectionWork.RECIPE);

    private final CuratorFramework curator;
    private final String root;

    Inspector(Ensemble ensemble, String root) {
        this.root = root;
        String servers = ensemble.ports().stream()
                .map(port -> ServerProcess.HOST + ":" + port)
                .collect(joining(","));
        curator = CuratorFrameworkFactory.builder()
                .connectString(servers)
                .retryPolicy(new RetryNTimes(20, 500))
                .ensembleTracker(false)
                .build();
        curator.start();
    }

    void createCounters() throws Exception {
        for (String counter : COUNTERS) {
            curator.create()
                    .idempotent()
                    .creatingParentsIfNeeded()
                    .forPath(Holder.counterPath(root, counter), "0".getBytes(UTF_8));
        }
    }

    List<Event> totals() throws Exception {
        catchUp();
        List<Event> totals = new ArrayList<>();
        for (String counter : COUNTERS) {
            Stat stat = new Stat();
            byte[] value = curator.getData().storingStatIn(stat).forPath(Holder.counterPath(root, counter));
            totals.add(new Total(counter, Long.parseLong(new String(value, UTF_8)), stat.getVersion()));
        }
        return totals;
    }

    List<Event> nodes() throws Exception {
        catchUp();
        List<Event> nodes = new ArrayList<>();
        for (String recipe : RECIPES) {
            NodesLeft left = new NodesLeft(recipe, new ArrayList<>(), new ArrayList<>());
            collect(root + "/" + recipe, left);
            nodes.add(left);
        }
        return nodes;
    }

    /** ZooKeeper keeps a one-time watch until its node changes, so this leaves only those that would stay for good. */
    void deleteTree() throws Exception {
        curator.delete().quietly().deletingChildrenIfNeeded().forPath(root);
    }

    @Override
    public void close() {
        curator.close();
    }

    /** A server answers a write only once it has applied all earlier ones. */
    private void catchUp() throws Exception {
        curator.setData().forPath(root, new byte[0]);
    }

    private void collect(String path, NodesLeft left) throws Exception {
        try {
            Stat stat = new Stat();
            List<String> children = curator.getChildren().storingStatIn(stat).forPath(path);
            (stat.getEphemeralOwner() == 0 ? left.persistent() : left.ephemeral()).add(path);
            for (String child : children) {
                collect(path + "/" + child, left);
            }
        } catch (KeeperException.NoNodeException e) {
            // It is gone, as it should be.
        }
    }
}
