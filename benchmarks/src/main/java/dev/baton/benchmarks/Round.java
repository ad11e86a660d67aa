package dev.baton.benchmarks;

import dev.baton.session.SessionManager;
import dev.baton.testkit.Link;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;
import org.apache.curator.framework.CuratorFramework;

/**
 * One contestant's turn: new sessions, a path of its own and one timed window. A workload sets up, then ends by
 * returning {@link #repeat} or {@link #time}. Closing the round closes the sessions and deletes the path.
 *
 * <p>Only {@link #recordWait} may be called from other threads.
 */
final class Round implements AutoCloseable {
    /** Longer than any healthy step takes. */
    static final Duration TIMEOUT = Duration.ofMinutes(2);

    interface Operation {
        void run() throws Exception;
    }

    /** Requests and bytes are those of all sessions, and are zero unless they went through a proxy. */
    record Result(long operations, long nanos, Histogram waits, long requests, long bytes) {
        double perSecond() {
            return operations * 1e9 / nanos;
        }
    }

    private static final AtomicInteger serial = new AtomicInteger();

    private final Servers servers;
    private final Network network;
    private final Duration length;
    private final boolean proxied;
    private final String path = "/round-" + serial.incrementAndGet();
    private final Recorder waits = new Recorder(3);
    private final List<Link> links = new ArrayList<>();
    private final Deque<AutoCloseable> resources = new ArrayDeque<>();

    /** A counted round goes through a proxy even on loopback. */
    Round(Servers servers, Network network, Duration length, boolean counted) {
        this.servers = servers;
        this.network = network;
        this.length = length;
        this.proxied = counted || !network.isDirect();
        resources.push(() -> servers.deleteTree(path));
    }

    /** A path that does not exist yet. */
    String path() {
        return path;
    }

    /** How long the timed window should last. */
    Duration length() {
        return length;
    }

    Servers servers() {
        return servers;
    }

    /** The address for one more session. */
    String connectString() {
        return proxied ? link().connectString() : servers.connectString();
    }

    /** A proxy for one more session, even on loopback, for a workload that breaks its connection. */
    Link link() {
        Link link = closing(Link.toPorts(servers.ports()));
        link.delay(network.added());
        links.add(link);
        return link;
    }

    /** A new, connected Curator session. */
    CuratorFramework curator() throws InterruptedException {
        return closing(Servers.connect(Servers.curator(connectString()).build()));
    }

    /** A new, connected Baton session with the default settings. */
    SessionManager session() throws InterruptedException {
        SessionManager session = closing(SessionManager.builder(connectString()).build());
        session.awaitConnected(TIMEOUT);
        return session;
    }

    /** Closes this with the round, before whatever was made earlier. */
    <T extends AutoCloseable> T closing(T resource) {
        resources.push(resource);
        return resource;
    }

    /** Records a wait that began at this {@link System#nanoTime} and ends now. */
    void recordWait(long startNanos) {
        waits.recordValue(System.nanoTime() - startNanos);
    }

    /** Times work that returns how many operations it did. */
    Result time(Callable<Long> work) throws Exception {
        waits.reset();
        links.forEach(Link::resetCounts);
        long start = System.nanoTime();
        long operations = work.call();
        long nanos = System.nanoTime() - start;
        if (operations <= 0) {
            throw new IllegalStateException("No operation finished within the round; try more --seconds");
        }
        long requests = links.stream().mapToLong(Link::requestCount).sum();
        long bytes = links.stream()
                .mapToLong(link -> link.bytesSent() + link.bytesReceived())
                .sum();
        return new Result(operations, nanos, waits.getIntervalHistogram(), requests, bytes);
    }

    /**
     * Repeats each operation on a thread of its own. The window opens once each has run once and closes while all still
     * run, so that it holds neither the filling nor the draining of a line.
     */
    Result repeat(List<Operation> operations) throws Exception {
        Loops loops = Loops.start(operations);
        try (AutoCloseable stopping = loops::stop) {
            loops.awaitFirstPass();
            return time(() -> loops.countFor(length));
        }
    }

    @Override
    public void close() {
        try {
            while (!resources.isEmpty()) {
                resources.pop().close();
            }
        } catch (Exception e) {
            throw new IllegalStateException("Cannot clean up after " + path, e);
        }
    }
}
