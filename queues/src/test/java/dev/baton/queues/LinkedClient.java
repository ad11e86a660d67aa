package dev.baton.queues;

import dev.baton.queues.contract.QueueClient;
import dev.baton.session.SessionManager;
import dev.baton.testkit.Link;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.SeenRequest;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.concurrent.Future;

/** A session behind its own link. */
final class LinkedClient implements QueueClient {
    final Link link;
    final SessionManager session;
    private final String path;
    private LocalZooKeeper zooKeeper;

    LinkedClient(LocalZooKeeper zooKeeper, String path, MeterRegistry meters) {
        this(zooKeeper.newLink(), path, meters);
        this.zooKeeper = zooKeeper;
    }

    /** For a server in another JVM. Such a client cannot {@link #crash}. */
    LinkedClient(Link link, String path, MeterRegistry meters) {
        this.path = path;
        this.link = link;
        this.session = SessionManager.builder(link.connectString())
                .meterRegistry(meters)
                .build();
    }

    static boolean isPut(SeenRequest request) {
        return request.isWrite() && request.paths().stream().anyMatch(each -> each.matches(".*/p\\d+/\\d+/"));
    }

    static boolean isClaim(SeenRequest request) {
        return request.contains(SeenRequest.Kind.CREATE)
                && request.paths().stream().anyMatch(each -> each.contains("/claims/"));
    }

    static boolean isSettlement(SeenRequest request) {
        return request.isWrite() && request.paths().stream().anyMatch(each -> each.matches(".*/p\\d+/\\d+/\\d+"));
    }

    static boolean deletesBelow(SeenRequest request, String folder) {
        return request.contains(SeenRequest.Kind.DELETE)
                && request.paths().stream().anyMatch(each -> each.contains(folder + "/"));
    }

    /** What it has sent since the link's counts were reset, other than heartbeats. */
    List<SeenRequest> sent() {
        return link.requests().stream()
                .filter(request -> !request.isHeartbeat())
                .toList();
    }

    @Override
    public <T> WorkQueue.Builder<T> builder(Codec<T> codec) {
        return WorkQueue.builder(session, path, codec);
    }

    @Override
    public void crash() {
        try {
            long id = session.curator().getZookeeperClient().getZooKeeper().getSessionId();
            link.cut();
            zooKeeper.expire(id);
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    @Override
    public void recover() {
        link.heal();
    }

    @Override
    public Future<?> loseNextPutReply() {
        return link.loseReply(LinkedClient::isPut);
    }

    @Override
    public void dropLapsed() {
        zooKeeper.reapContainers();
    }

    @Override
    public void close() {
        link.heal();
        session.close();
        link.close();
    }
}
