package dev.baton.testkit;

import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.server.DataTree;
import org.apache.zookeeper.server.ZooKeeperServer;

/** Reads and edits the state inside running servers, where no client can reach, and waits until they all agree. */
record Ensemble(List<Server> servers) {

    /** Returns at once if too few are started to make a majority. */
    void awaitServing() {
        List<Server> started = servers.stream().filter(Server::isStarted).toList();
        if (started.size() > servers.size() / 2) {
            TestThreads.await(
                    "the servers to serve",
                    () -> started.stream().allMatch(server -> server.serving().isPresent()));
        }
    }

    int leader() {
        return await("a leader", server -> server.leading().isPresent()).index;
    }

    int serverOf(long sessionId) {
        String what = "a connection of session 0x" + Long.toHexString(sessionId);
        return await(what, server -> server.hasConnection(sessionId)).index;
    }

    private Server await(String what, Predicate<Server> which) {
        return TestThreads.awaitValue(what, () -> servers.stream().filter(which).findFirst());
    }

    void expire(long sessionId) {
        ZooKeeperServer leader = settledLeader();
        // A client that really timed out is not there to be told that its nodes are being deleted.
        servers.forEach(server -> server.forgetWatches(sessionId));
        leader.expire(sessionId);
        TestThreads.await(
                "session 0x" + Long.toHexString(sessionId) + " to end",
                () -> !leader.getZKDatabase().getSessionWithTimeOuts().containsKey(sessionId));
        // The server forgets a session just before it deletes the nodes.
        TestThreads.await(
                "the session's nodes to go",
                () -> trees().allMatch(tree -> tree.getEphemerals(sessionId).isEmpty()));
        settledLeader();
    }

    void reapContainers() {
        ContainerReaper reaper = new ContainerReaper(settledLeader());
        try {
            reaper.sweep();
        } finally {
            reaper.stop();
        }
        settledLeader();
    }

    int watchCount() {
        return trees().mapToInt(DataTree::getWatchCount).sum();
    }

    void setNextSequence(String path, int next) {
        settledLeader();
        for (DataTree tree : trees().toList()) {
            try {
                var stat = tree.statNode(path, null);
                int now = (stat.getCversion() + stat.getNumChildren()) >>> 1;
                if (next < now) {
                    throw new IllegalArgumentException(
                            "The counter of " + path + " is at " + now + " and cannot go back to " + next);
                }
                tree.setCversionPzxid(path, next, stat.getPzxid());
            } catch (KeeperException.NoNodeException e) {
                throw new IllegalArgumentException("There is no node " + path, e);
            }
        }
    }

    private Stream<DataTree> trees() {
        return servers.stream()
                .flatMap(server -> server.serving().stream())
                .map(server -> server.getZKDatabase().getDataTree());
    }

    /** Returns the leader once every server has applied all that it had proposed. */
    private ZooKeeperServer settledLeader() {
        ZooKeeperServer leader = TestThreads.awaitValue(
                "a leader",
                () -> servers.stream()
                        .flatMap(server -> server.leading().stream())
                        .findFirst());
        // What it has proposed, since a follower may answer a client before the leader itself has applied the write.
        long zxid = leader.getZxid();
        // A new leader's first zxid only marks its epoch: no transaction carries it to the followers.
        if ((int) zxid != 0) {
            TestThreads.await(
                    "the followers to catch up", () -> trees().allMatch(tree -> tree.lastProcessedZxid >= zxid));
        }
        return leader;
    }
}
