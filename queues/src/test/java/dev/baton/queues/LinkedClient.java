package dev.baton.queues;

import dev.baton.queues.contract.QueueClient;
import dev.baton.session.SessionManager;
import dev.baton.testkit.Link;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.SeenRequest;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.concurrent.Future;

/** A session behind its own link. */
final class LinkedClient implements QueueClient {
    final Link link;
    final SessionManager session;
    private final LocalZooKeeper zooKeeper;
    private final String path;

    LinkedClient(LocalZooKeeper zooKeeper, String path, MeterRegistry meters) {
        this.zooKeeper = zooKeeper;
        this.path = path;
        this.link = zooKeeper.newLink();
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
    public void close() {
        link.heal();
        session.close();
        link.close();
    }
}
