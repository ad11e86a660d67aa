package dev.baton.testkit;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;

/** What has passed through a link since the counts were reset. */
final class Traffic {
    private static final int LOG_LIMIT = 10_000;

    final LongAdder requestCount = new LongAdder();
    final LongAdder watchEvents = new LongAdder();
    final LongAdder bytesSent = new LongAdder();
    final LongAdder bytesReceived = new LongAdder();
    private final Deque<SeenRequest> log = new ArrayDeque<>();

    synchronized void record(SeenRequest request) {
        if (log.size() == LOG_LIMIT) {
            log.removeFirst();
        }
        log.addLast(request);
        requestCount.increment();
    }

    synchronized List<SeenRequest> requests() {
        return List.copyOf(log);
    }

    synchronized void reset() {
        log.clear();
        List.of(requestCount, watchEvents, bytesSent, bytesReceived).forEach(LongAdder::reset);
    }
}
