package dev.baton.cli;

import dev.baton.election.Candidate;
import dev.baton.election.Master;
import dev.baton.queues.QueueStats;
import dev.baton.registry.Endpoint;
import dev.baton.registry.ServiceDescriptor;
import dev.baton.registry.ServiceRoute;
import dev.baton.session.Participant;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a search found under a path. These records are the JSON that scripts read, so fields are only ever added. */
record Status(
        String path,
        String takenAt,
        List<Line> locks,
        List<Line> turns,
        List<Depth> queues,
        List<Office> elections,
        List<Route> routes,
        List<String> problems) {
    /** With empty lists to fill. */
    static Status start(String path) {
        return new Status(
                path,
                Instant.now().truncatedTo(ChronoUnit.SECONDS).toString(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>());
    }

    /** A lock or a turn queue. Only the first waiters are listed, and {@code waiting} counts them all. */
    record Line(
            String path,
            String kind,
            @Nullable Integer permits,
            List<Member> holders,
            List<Member> waiters,
            int waiting) {}

    record Member(String label, long token, boolean shared, long ageMillis, String session) {
        static Member of(Participant who) {
            return new Member(
                    who.label(),
                    who.token(),
                    who.isShared(),
                    Durations.millisSince(who.joinedAt()),
                    hex(who.sessionId()));
        }
    }

    record Depth(String path, long ready, long inFlight, long delayed, long dead, long oldestAgeMillis) {
        static Depth of(String path, QueueStats stats) {
            return new Depth(
                    path,
                    stats.ready(),
                    stats.inFlight(),
                    stats.delayed(),
                    stats.dead(),
                    stats.oldestAge().toMillis());
        }
    }

    /** An election. */
    record Office(String path, @Nullable Incumbent master, List<Standby> standbys) {}

    record Incumbent(String label, String data, long token, long ageMillis, String session) {
        static Incumbent of(Master master) {
            return new Incumbent(
                    master.id(),
                    master.data(),
                    master.token(),
                    Durations.millisSince(master.electedAt()),
                    hex(master.sessionId()));
        }
    }

    record Standby(String label, String data, long ageMillis, String session) {
        static Standby of(Candidate candidate) {
            return new Standby(
                    candidate.id(),
                    candidate.data(),
                    Durations.millisSince(candidate.joinedAt()),
                    hex(candidate.sessionId()));
        }
    }

    /** It has no field for the access token. */
    record Route(
            String registry,
            String service,
            @Nullable String routePath,
            Map<String, String> metadata,
            List<Instance> endpoints) {
        static Route of(String registry, ServiceRoute route) {
            ServiceDescriptor service = route.descriptor();
            return new Route(
                    registry,
                    service.id(),
                    service.routePath().orElse(null),
                    service.metadata(),
                    route.endpoints().stream().map(Instance::of).toList());
        }
    }

    record Instance(
            String id,
            String address,
            String host,
            int port,
            boolean secure,
            int weight,
            boolean draining,
            Map<String, String> metadata) {
        static Instance of(Endpoint at) {
            return new Instance(
                    at.id(),
                    at.address(),
                    at.host(),
                    at.port(),
                    at.isSecure(),
                    at.weight(),
                    at.isDraining(),
                    at.metadata());
        }
    }

    private static String hex(long sessionId) {
        return "0x" + Long.toHexString(sessionId);
    }
}
