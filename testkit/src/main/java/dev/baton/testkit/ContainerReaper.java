package dev.baton.testkit;

import java.util.HashSet;
import java.util.Set;
import org.apache.zookeeper.DeleteContainerRequest;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.server.ContainerManager;
import org.apache.zookeeper.server.Request;
import org.apache.zookeeper.server.RequestProcessor;
import org.apache.zookeeper.server.RequestRecord;
import org.apache.zookeeper.server.ZooKeeperServer;

/** ZooKeeper's own sweep of empty containers and lapsed TTL nodes, which can also be run on demand. */
final class ContainerReaper extends ContainerManager {
    private final ZooKeeperServer server;

    ContainerReaper(ZooKeeperServer server) {
        super(
                server.getZKDatabase(),
                into(server),
                Integer.getInteger("znode.container.checkIntervalMs", 60_000),
                10_000);
        this.server = server;
    }

    /** Returns once each node that was due at the start is gone, or in use again. */
    void sweep() {
        Set<String> due = new HashSet<>(getCandidates());
        TestThreads.await("the server to remove empty containers", () -> {
            due.retainAll(getCandidates());
            // Asking again covers a container that was in use for just the moment of the last attempt.
            for (String path : due) {
                RequestRecord delete = RequestRecord.fromRecord(new DeleteContainerRequest(path));
                server.submitRequest(new Request(null, 0, 0, OpCode.deleteContainer, delete, null));
            }
            return due.isEmpty();
        });
    }

    private static RequestProcessor into(ZooKeeperServer server) {
        return new RequestProcessor() {
            @Override
            public void processRequest(Request request) {
                server.submitRequest(request);
            }

            @Override
            public void shutdown() {}
        };
    }
}
