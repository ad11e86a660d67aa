package dev.baton.integration.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.schedules.Missed;
import dev.baton.schedules.Run;
import dev.baton.schedules.Schedule;
import dev.baton.schedules.ScheduleState;
import dev.baton.schedules.Timetable;
import dev.baton.session.internal.wire.Op;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Members who run slots, fail, leave and come back, now and then with another timetable, and an operator who steers. */
final class ScheduleWorkload implements Workload {
    private static final String PATH = "/schedules/invoices";

    private final Stage stage;
    private final World world;
    private final long interval;
    private final Missed missed;
    private final int maxAttempts;
    private final boolean timetablesDiffer;
    private final boolean limitsLateness;
    private final SlotChecker slots;
    private final List<Member> members = new ArrayList<>();
    private long calmSince;
    private boolean stopped;

    ScheduleWorkload(Stage stage) {
        this.stage = stage;
        this.world = stage.world;
        this.interval = stage.plan.timeout() / World.MILLISECOND / world.pick(List.of(2, 4, 10));
        this.missed = world.pick(List.of(Missed.ALL, Missed.ALL, Missed.LATEST, Missed.SKIP));
        this.maxAttempts = world.pick(List.of(1, 3, 3));
        this.timetablesDiffer = world.chance(0.2);
        this.limitsLateness = world.chance(0.15);
        boolean owesAll = missed == Missed.ALL && !timetablesDiffer && !limitsLateness;
        this.slots = new SlotChecker(world, PATH, maxAttempts, owesAll ? interval : 0);
        stage.ensemble.onCommit(slots::committed);
        FencedCounter.create(stage, PATH);
        if (world.chance(0.4)) {
            steer();
        }
    }

    /** The real control blocks, so this edits the record as it would. */
    private void steer() {
        world.after(stage.userTime(), () -> {
            if (!stage.isCalm()) {
                String trigger = "trigger=" + (world.wallMillis() | 1);
                editOrders(
                        world.chance(0.5)
                                ? orders -> orders.replaceFirst("trigger=\\d+", trigger)
                                : orders -> orders.replaceFirst(
                                        "paused=\\w+", "paused=" + orders.contains("paused=false")));
                steer();
            }
        });
    }

    private void editOrders(UnaryOperator<String> edit) {
        Znode node = stage.ensemble.proposed(PATH + "/orders");
        if (node != null && !edit.apply(node.text()).equals(node.text())) {
            stage.ensemble.writeByHand(
                    Op.setData(PATH + "/orders", edit.apply(node.text()).getBytes(UTF_8), node.version()));
        }
    }

    @Override
    public void start(Client client) {
        for (int i = world.between(1, Math.min(2, stage.plan.scenario().usersPerClient())); i > 0; i--) {
            Member member = new Member(client);
            members.add(member);
            member.start();
        }
    }

    @Override
    public void editByHand() {
        slots.allowGaps();
        stage.outsider.meddle(PATH);
    }

    @Override
    public Optional<String> owed() {
        editOrders(orders -> orders.replace("paused=true", "paused=false"));
        calmSince = calmSince == 0 ? world.wallMillis() : calmSince;
        if (slots.latestSuccess() < calmSince) {
            return Optional.of("No slot has succeeded since the faults stopped");
        }
        var healthy = List.of(ScheduleState.WAITING, ScheduleState.RUNNING, ScheduleState.SUPERSEDED);
        return members.stream()
                .filter(member -> member.client.isUp() && !healthy.contains(member.schedule.state()))
                .findFirst()
                .map(member -> "A member on " + member.client + " is " + member.schedule.state());
    }

    @Override
    public void stop() {
        stopped = true;
        members.forEach(member -> member.client.host.soon(member.schedule::closeAsync));
    }

    @Override
    public boolean keeps(String path) {
        return path.equals(PATH + "/orders") || path.equals(PATH + "/progress");
    }

    private final class Member {
        final Client client;
        Schedule schedule;

        Member(Client client) {
            this.client = client;
        }

        void start() {
            if (stopped || !client.isUp()) {
                return;
            }
            long every = timetablesDiffer && world.chance(0.5) ? interval * 3 / 2 : interval;
            Schedule.Builder builder = Schedule.builder(client, PATH, Timetable.every(Duration.ofMillis(every)))
                    .missed(missed)
                    .maxAttempts(maxAttempts)
                    .backoff(Duration.ofMillis(world.pick(List.of(0, 500))), Duration.ofSeconds(1))
                    .closeTimeout(Duration.ofNanos(stage.userTime()));
            if (limitsLateness) {
                builder.maxLateness(Duration.ofMillis(Math.max(interval, 1_000)));
            }
            if (world.chance(0.2)) {
                builder.timeLimit(Duration.ofNanos(stage.plan.timeout() / 10));
            }
            Schedule started = builder.start(this::work);
            schedule = started;
            if (world.chance(0.4)) {
                client.host.after(world.upTo(stage.plan.storm()), () -> {
                    if (!stage.isCalm()) {
                        client.onDone(
                                started.closeAsync(),
                                gone -> start(),
                                error -> stage.failed("Leaving", error, List.of()));
                    }
                });
            }
        }

        private void work(Run run) {
            client.requireOffLoop("A schedule's task");
            long slot = run.slot().toEpochMilli();
            Tenure tenure = Tenure.of(client, PATH, run.token(), Tenure.Kind.EXCLUSIVE, run);
            stage.grants.begin(tenure);
            slots.began(slot, run.attempt(), run.token(), stage.grants.isExcused(tenure));
            client.onDone(
                    run.whenEnded(),
                    reason -> stage.grants.ended(tenure, reason),
                    error -> stage.failed("A run's end", error, List.of()));
            if (!stage.isCalm() && world.chance(0.6)) {
                new FencedCounter(stage, client, tenure, run, null).raise(() -> {});
                takeTime(world.now() + stage.userTime());
            }
            if (!stage.isCalm() && world.chance(0.2)) {
                throw new Refusal();
            }
            if (run.isValid()) {
                slots.returned(slot, run.attempt());
            }
        }

        /** There is only one thread, so a task that takes time runs the world meanwhile. It ignores interrupts. */
        private void takeTime(long until) {
            while (world.isSound() && !client.host.isDead() && (world.now() < until || client.host.isPaused())) {
                world.step(Math.max(until, client.host.pausedUntil()));
                Thread.interrupted();
                stage.grants.afterStep();
            }
        }
    }

    /** Has no stack trace, since each is logged. */
    private static final class Refusal extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Refusal() {
            super("On purpose", null, false, false);
        }
    }
}
