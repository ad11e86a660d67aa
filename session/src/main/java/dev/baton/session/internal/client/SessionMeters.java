package dev.baton.session.internal.client;

import dev.baton.session.SessionEvent;
import dev.baton.session.SessionState;
import dev.baton.session.internal.runtime.Meters;
import dev.baton.session.internal.runtime.Text;
import dev.baton.session.internal.wire.Request;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** The {@code baton.session.*} meters. */
final class SessionMeters {
    private final Counter reconnects;
    private final Counter expiries;
    private final Timer reads;
    private final Timer writes;
    private final Timer syncs;

    SessionMeters(Meters meters, Supplier<SessionState> state, Supplier<Lease> lease) {
        for (SessionState each : SessionState.values()) {
            meters.gauge(
                    "baton.session.state",
                    "1 for the session's present state, else 0",
                    Tags.of("state", Text.tag(each)),
                    Meters.Merge.MAX,
                    () -> state.get() == each ? 1 : 0);
        }
        meters.secondsGauge(
                "baton.session.lease.left",
                "Time until the lease lapses unless renewed",
                Tags.empty(),
                () -> secondsLeft(lease.get()));
        reconnects = meters.counter("baton.session.reconnects", "Reconnects that kept the session", Tags.empty());
        expiries = meters.counter("baton.session.expiries", "Sessions that expired", Tags.empty());
        reads = latency(meters, "read");
        writes = latency(meters, "write");
        syncs = latency(meters, "sync");
    }

    /** The lease is not renewed while nothing needs it, and a zero then would look like an outage. */
    private static double secondsLeft(Lease lease) {
        return lease.isNeeded() ? Math.max(0, lease.nanosLeft()) / 1e9 : Double.NaN;
    }

    private static Timer latency(Meters meters, String kind) {
        return meters.timer(
                "baton.session.requests", "Time from sending a request to its answer", Tags.of("kind", kind));
    }

    void answered(Request<?> request, long nanos) {
        Timer timer = request instanceof Request.Write ? writes : request instanceof Request.Sync ? syncs : reads;
        timer.record(nanos, TimeUnit.NANOSECONDS);
    }

    void count(SessionEvent.Type event) {
        if (event == SessionEvent.Type.RESUMED) {
            reconnects.increment();
        } else if (event == SessionEvent.Type.EXPIRED) {
            expiries.increment();
        }
    }
}
