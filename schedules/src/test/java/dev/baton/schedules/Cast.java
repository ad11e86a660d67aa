package dev.baton.schedules;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.session.SessionManager;
import dev.baton.testkit.Link;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.SeenRequest;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.ZKUtil;

/** One test's schedule: its path, its members on links of their own, every run that began, and an operator's view. */
final class Cast implements AutoCloseable {
    static final Duration WAIT = Duration.ofSeconds(30);
    static final Duration SHORT_SESSION = Duration.ofSeconds(3);
    static final Duration MOMENT = Duration.ofMillis(600);
    static final Duration DAY = Duration.ofDays(1);
    static final Instant NOON = Instant.parse("2027-01-01T12:00:00Z");
    static final Timetable NIGHTLY = Timetable.cron("0 2 * * *", ZoneOffset.UTC);

    record Began(String member, Run run) {
        Instant slot() {
            return run.slot();
        }

        int attempt() {
            return run.attempt();
        }
    }

    final String path = "/schedules/" + UUID.randomUUID();
    final TestClock clock = TestClock.startingAt(NOON);
    final List<Began> runs = new CopyOnWriteArrayList<>();

    /** What every member's task does. */
    volatile ScheduledTask task = run -> {};

    private final LocalZooKeeper zooKeeper;
    private final List<AutoCloseable> resources = new CopyOnWriteArrayList<>();
    private final List<String> violations = new CopyOnWriteArrayList<>();
    private ScheduleControl control;

    Cast(LocalZooKeeper zooKeeper) {
        this.zooKeeper = zooKeeper;
    }

    /** The slot of {@link #NIGHTLY} after so many nights. */
    static Instant night(int n) {
        return Instant.parse("2027-01-01T02:00:00Z").plus(DAY.multipliedBy(n));
    }

    static void eventually(Callable<Boolean> condition) {
        await().atMost(WAIT).pollInSameThread().pollInterval(10, MILLISECONDS).until(condition);
    }

    static void throughout(Duration time, Callable<Boolean> condition) throws Exception {
        long end = System.nanoTime() + time.toNanos();
        do {
            assertThat(condition.call()).isTrue();
            Thread.sleep(10);
        } while (System.nanoTime() - end < 0);
    }

    <T extends AutoCloseable> T closing(T resource) {
        resources.add(0, resource);
        return resource;
    }

    Member member(String name) {
        return member(name, session -> session);
    }

    Member member(String name, UnaryOperator<SessionManager.Builder> options) {
        Link link = closing(zooKeeper.newLink());
        MeterRegistry meters = new SimpleMeterRegistry();
        SessionManager.Builder builder = SessionManager.builder(link.connectString())
                .sessionTimeout(Duration.ofSeconds(60))
                .clientName(name)
                .meterRegistry(meters);
        SessionManager session = closing(options.apply(builder).build());
        closing(link::heal);
        return new Member(name, link, session, meters);
    }

    synchronized ScheduleControl control() {
        if (control == null) {
            control = Schedule.control(member("operator").session, path);
        }
        return control;
    }

    ScheduleStatus status() throws InterruptedException {
        return control().status(WAIT);
    }

    List<Attempt> history() throws InterruptedException {
        return control().history(WAIT);
    }

    /** Waits for the nth run to begin. */
    Began run(int n) {
        eventually(() -> runs.size() >= n);
        return runs.get(n - 1);
    }

    /** Waits for the end of the nth attempt to be recorded. */
    Attempt ended(int n) throws InterruptedException {
        eventually(() -> endedOldestFirst().size() >= n);
        return endedOldestFirst().get(n - 1);
    }

    private List<Attempt> endedOldestFirst() throws InterruptedException {
        List<Attempt> ended = new ArrayList<>(history());
        ended.removeIf(attempt -> attempt.outcome() == Attempt.Outcome.RUNNING);
        Collections.reverse(ended);
        return ended;
    }

    List<Instant> slots() {
        return runs.stream().map(Began::slot).toList();
    }

    void staysAt(int runCount) throws Exception {
        throughout(MOMENT, () -> runs.size() == runCount);
    }

    /** Makes each task wait until the latch is counted down. */
    CountDownLatch holdTasks() {
        CountDownLatch latch = new CountDownLatch(1);
        task = run -> latch.await();
        return latch;
    }

    /** Matches the claim, or the record. */
    Predicate<SeenRequest> runningWrite(SeenRequest.Kind kind) {
        return request -> request.contains(kind) && request.paths().contains(path + "/running");
    }

    CuratorFramework operator() {
        return zooKeeper.client();
    }

    /** Deletes the node and all below it, in one transaction. */
    void delete(String child) throws Exception {
        var client = operator().getZookeeperClient().getZooKeeper();
        List<org.apache.zookeeper.Op> deletes = new ArrayList<>();
        ZKUtil.listSubTreeBFS(client, path + child)
                .forEach(node -> deletes.add(0, org.apache.zookeeper.Op.delete(node, -1)));
        client.multi(deletes);
    }

    private synchronized void began(Began next) {
        for (Began other : runs) {
            // In this order, so that both were valid at the moment of the second look.
            if (next.run().isValid() && other.run().isValid() && next.run().isValid()) {
                violations.add(next + " beside " + other);
            }
            boolean repeats = next.slot().equals(other.slot()) && next.attempt() <= other.attempt();
            if (repeats || next.run().token() <= other.run().token()) {
                violations.add(next + " after " + other);
            }
        }
        runs.add(next);
    }

    @Override
    public void close() throws Exception {
        for (AutoCloseable resource : resources) {
            resource.close();
        }
        assertThat(violations)
                .as("runs that overlap, repeat or are out of order")
                .isEmpty();
    }

    final class Member {
        final String name;
        final Link link;
        final SessionManager session;
        final MeterRegistry meters;
        Schedule schedule;

        private Member(String name, Link link, SessionManager session, MeterRegistry meters) {
            this.name = name;
            this.link = link;
            this.session = session;
            this.meters = meters;
        }

        Member start() throws InterruptedException {
            return start(NIGHTLY, options -> options);
        }

        Member start(UnaryOperator<Schedule.Builder> options) throws InterruptedException {
            return start(NIGHTLY, options);
        }

        /** On the test's clock. */
        Member start(Timetable timetable, UnaryOperator<Schedule.Builder> options) throws InterruptedException {
            return startInRealTime(timetable, builder -> options.apply(builder.clock(clock)))
                    .ready();
        }

        Member startInRealTime(Timetable timetable, UnaryOperator<Schedule.Builder> options) {
            Schedule.Builder builder =
                    Schedule.builder(session, path, timetable).backoff(Duration.ofMillis(50), Duration.ofMillis(50));
            schedule = options.apply(builder).start(run -> {
                ScheduledTask current = task;
                began(new Began(name, run));
                current.run(run);
            });
            return this;
        }

        Member ready() throws InterruptedException {
            schedule.awaitJoined(WAIT);
            return this;
        }

        Member reaches(ScheduleState state) {
            eventually(() -> schedule.state() == state);
            return this;
        }

        List<SeenRequest> requestsButHeartbeats() {
            return link.requests().stream().filter(seen -> !seen.isHeartbeat()).toList();
        }
    }
}
