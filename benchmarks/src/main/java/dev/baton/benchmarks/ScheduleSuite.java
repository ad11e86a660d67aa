package dev.baton.benchmarks;

import dev.baton.schedules.Missed;
import dev.baton.schedules.Run;
import dev.baton.schedules.Schedule;
import dev.baton.schedules.ScheduledTask;
import dev.baton.schedules.Timetable;
import dev.baton.session.SessionManager;
import dev.baton.testkit.Link;
import dev.baton.testkit.SeenRequest;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What schedules cost, and how late they start. The server is on this machine, so its clock is the one that lateness is read from. */
final class ScheduleSuite {
    private static final int MANY = 1_000;
    private static final Duration MANY_INTERVAL = Duration.ofSeconds(4);
    private static final Duration SHARED_INTERVAL = Duration.ofMillis(500);
    private static final Duration WAITING = Duration.ofSeconds(3);

    private ScheduleSuite() {}

    static List<Scenario> scenarios() {
        return List.of(
                new Scenario("waiting-1000", ScheduleSuite::waiting),
                new Scenario("due-1000", ScheduleSuite::dueTogether),
                new Scenario("members", ScheduleSuite::members),
                ScheduleKills.scenario("kills", 0),
                ScheduleKills.scenario("kills-and-skew", 2));
    }

    private static void waiting(String name, Bench bench) throws Exception {
        try (Round round = bench.newRound(Network.LOOPBACK)) {
            Link link = round.link();
            SessionManager session =
                    round.closing(SessionManager.builder(link.connectString()).build());
            session.awaitConnected(Round.TIMEOUT);
            int threads = ManagementFactory.getThreadMXBean().getThreadCount();
            startMany(round, session, Timetable.every(Duration.ofDays(36_500)), run -> {});
            link.resetCounts();
            Thread.sleep(WAITING.toMillis());
            long requests = count(List.of(link), request -> !request.isHeartbeat());
            int added = ManagementFactory.getThreadMXBean().getThreadCount() - threads;
            bench.report()
                    .row(
                            List.of("Scenario", "Threads added", "Requests in 3 s, not heartbeats", "Target"),
                            name,
                            Integer.toString(added),
                            Long.toString(requests),
                            Report.verdict("0 requests", requests == 0));
        }
    }

    private static void dueTogether(String name, Bench bench) throws Exception {
        for (Network network : bench.networks()) {
            try (Round round = bench.newRound(network)) {
                BlockingQueue<Start> starts = new LinkedBlockingQueue<>();
                startMany(round, round.session(), Timetable.every(MANY_INTERVAL), run -> starts.add(Start.of(run)));
                Spread last = Spread.of(lastStarts(starts, MANY, bench.warmUp(), bench.rounds()));
                bench.report()
                        .row(
                                List.of("Scenario", "Network", "Last start: least", "Median", "Greatest", "Target"),
                                name,
                                network.toString(),
                                Report.millis(last.min()),
                                Report.millis(last.median()),
                                Report.millis(last.max()),
                                network.isDirect() ? Report.verdict("1,000 ms", last.median() <= 1e9) : Report.NONE);
            }
        }
    }

    private static void members(String name, Bench bench) throws Exception {
        int slots = (int)
                Math.max(1, bench.roundLength().multipliedBy(bench.rounds()).dividedBy(SHARED_INTERVAL));
        double writesOfTwo = 0;
        for (int members : List.of(2, 50)) {
            try (Round round = bench.newRound(Network.LOOPBACK)) {
                List<Link> links = Stream.generate(round::link).limit(members).toList();
                BlockingQueue<Start> starts = new LinkedBlockingQueue<>();
                List<SessionManager> sessions = links.stream()
                        .map(link ->
                                SessionManager.builder(link.connectString()).build())
                        .toList();
                // Together, since each close waits for ZooKeeper's client.
                round.closing(() -> CompletableFuture.allOf(sessions.stream()
                                .map(session ->
                                        CompletableFuture.runAsync(session::close, task -> new Thread(task).start()))
                                .toArray(CompletableFuture<?>[]::new))
                        .join());
                for (SessionManager session : sessions) {
                    Schedule.builder(session, round.path(), Timetable.every(SHARED_INTERVAL))
                            .start(run -> starts.add(Start.of(run)))
                            .awaitJoined(Round.TIMEOUT);
                }
                lastStarts(starts, 1, bench.warmUp(), 1);
                links.forEach(Link::resetCounts);
                Spread lateness = Spread.of(lastStarts(starts, 1, Duration.ZERO, slots));
                double writes = (double) count(links, SeenRequest::isWrite) / slots;
                double reads = (double) count(links, request -> !request.isWrite() && !request.isHeartbeat()) / slots;
                writesOfTwo = members == 2 ? writes : writesOfTwo;
                bench.report()
                        .row(
                                List.of(
                                        "Scenario",
                                        "Members",
                                        "Lateness p50",
                                        "Greatest",
                                        "Writes a slot",
                                        "Reads a slot",
                                        "Target"),
                                name,
                                Integer.toString(members),
                                Report.millis(lateness.median()),
                                Report.millis(lateness.max()),
                                Report.number(writes),
                                Report.number(reads),
                                members == 2
                                        ? Report.NONE
                                        : Report.verdict(
                                                "50 ms, and 2x the writes",
                                                lateness.median() <= 50e6 && writes <= 2 * writesOfTwo));
            }
        }
    }

    private record Start(Instant slot, double lateNanos) {
        static Start of(Run run) {
            return new Start(run.slot(), (double)
                    Duration.between(run.slot(), Instant.now()).toNanos());
        }
    }

    /** For each of the next slots after the warm-up, how late the last of its tasks started. */
    private static List<Double> lastStarts(BlockingQueue<Start> starts, int tasks, Duration warmUp, int slots)
            throws InterruptedException {
        Instant from = Instant.now().plus(warmUp);
        Map<Instant, Integer> counts = new HashMap<>();
        List<Double> last = new ArrayList<>();
        Instant giveUp = from.plus(Round.TIMEOUT).plus(MANY_INTERVAL.multipliedBy(slots));
        while (last.size() < slots) {
            Start start = starts.poll(1, TimeUnit.SECONDS);
            if (Instant.now().isAfter(giveUp)) {
                throw new IllegalStateException("Only " + last.size() + " slots were run by every schedule");
            }
            if (start != null && start.slot().isAfter(from) && counts.merge(start.slot(), 1, Integer::sum) == tasks) {
                last.add(start.lateNanos());
            }
        }
        return last;
    }

    private static void startMany(Round round, SessionManager session, Timetable timetable, ScheduledTask task)
            throws InterruptedException {
        // With ALL, a schedule that falls behind shows as late, and not as a slot left out.
        List<Schedule> schedules = IntStream.range(0, MANY)
                .mapToObj(i -> Schedule.builder(session, round.path() + "/" + i, timetable)
                        .missed(Missed.ALL)
                        .start(task))
                .toList();
        for (Schedule schedule : schedules) {
            schedule.awaitJoined(Round.TIMEOUT);
        }
    }

    private static long count(List<Link> links, Predicate<SeenRequest> which) {
        return links.stream()
                .flatMap(link -> link.requests().stream())
                .filter(which)
                .count();
    }
}
