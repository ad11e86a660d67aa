package dev.baton.schedules.internal;

import static java.util.Objects.requireNonNull;

import dev.baton.schedules.Attempt.Outcome;
import dev.baton.schedules.ScheduleState;
import dev.baton.schedules.Timetable;
import dev.baton.session.BatonException;
import dev.baton.session.ClosedException;
import dev.baton.session.IncompatibleException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.internal.client.Call;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.runtime.Backoff;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Retry;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.runtime.Text;
import dev.baton.session.internal.wire.Errors;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.WatchKind;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One member of a schedule. It keeps the two records and the other members in view, asks the {@link Planner} for the next step,
 * waits for its turn, and takes the step. There is no master: every step is a write that checks the versions it was planned from,
 * so of all members that try, one succeeds, and a stale view can only fail.
 *
 * <p>Any change of the view starts over, and silences the timers, reads and plans of the last start.
 *
 * <pre>
 * Planning -> Waiting -> Writing -> Planning
 *                +-----> Running -> Planning
 * Closed (from any of those)
 * </pre>
 */
final class Member implements Core.Observer, ViewListener {
    /** A step is taken only on a reading of the clock that is at most this many milliseconds old. */
    private static final long FRESH = 5_000;

    /** The member whose turn is first reads the clock this long ahead, so that the reading does not delay the run. */
    private static final long LEAD = 1_000;

    /** While waiting, the clock is checked this often, since clocks drift and a suspended machine's stops. */
    private static final long LONGEST_SLEEP = 300_000;

    private sealed interface State {}

    /** Waiting for a whole view, a reading of the clock or the planner. */
    private record Planning() implements State {}

    private record Waiting() implements State {}

    private record Writing() implements State {}

    /** Until the attempt's node is gone and its task has returned. */
    private record Running(Runner runner) implements State {}

    private record Closed() implements State {}

    /**
     * What one plan rests on.
     *
     * @param again whether it replaces a plan that time overtook. It is then used however old, or a slow timetable would get nowhere
     */
    private record Basis(Membership.View member, @Nullable Stored<Orders> orders, boolean again) {}

    private final Job job;
    private final Core core;
    private final SlotClock clock;
    private final Planner planner;
    private final Executor planning;
    private final MemberStatus status;
    private final Membership membership;
    private final FollowedRecord<Orders> orders;
    private final FollowedRecord<Progress> progress;
    private final Retry retry;
    private final Scope scope = new Scope();
    private final Scope lifetime = new Scope();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private State state = new Planning();
    private long readySince = Slots.NEVER;
    private List<?> situation = List.of();
    private long situationSince;

    Member(Job job, Timetable timetable, MemberStatus status) {
        this.job = job;
        this.core = job.core();
        this.clock = job.clock();
        this.planner = new Planner(job.nodes(), job.settings(), timetable);
        // Baton's own timetables never block, so they share one thread however many schedules there are.
        this.planning = timetable instanceof CronTimetable || timetable instanceof IntervalTimetable
                ? core.shared(SharedPlanning.class, () -> new SharedPlanning(core.newOrderedExecutor()))
                        .inOrder()
                : core.newOrderedExecutor();
        this.status = status;
        this.membership = new Membership(core, job.nodes(), job.settings().record(), this);
        this.orders = new FollowedRecord<>(core, job.nodes().orders(), Orders::parse, this);
        this.progress = new FollowedRecord<>(core, job.nodes().progress(), Progress::parse, this);
        this.retry = core.newRetry(Backoff.REPAIR);
    }

    private record SharedPlanning(Executor inOrder) {}

    void start() {
        if (!core.isOpen()) {
            managerStopped();
            return;
        }
        lifetime.hold(core.observe(this));
        lifetime.hold(clock.onJump(() -> core.loop().execute(this::clockJumped)));
        lifetime.hold(orders::close);
        lifetime.hold(progress::close);
        membership.start();
        orders.start();
        progress.start();
    }

    /** Completes when this member's nodes are gone for good. Safe to repeat. */
    CompletableFuture<Void> leave() {
        if (!(state instanceof Closed)) {
            CompletableFuture<Void> runOver = CompletableFuture.completedFuture(null);
            if (state instanceof Running running) {
                running.runner().close();
                runOver = running.runner().nodeGone();
            }
            enter(new Closed());
            status.closed(runOver);
            Futures.onDone(CompletableFuture.allOf(runOver, membership.leave()), () -> {
                lifetime.reset();
                closed.complete(null);
            });
        }
        return closed;
    }

    private void enter(State next) {
        scope.reset();
        state = next;
    }

    @Override
    public void changed() {
        status.saw(orders.stored(), progress.stored());
        Stored<Orders> told = orders.stored();
        if (!orders.isKnown() || told == null || told.value().paused() || !isOurs(told)) {
            readySince = Slots.NEVER;
        }
        if (state instanceof Planning || state instanceof Waiting) {
            look(false);
        }
    }

    /** Whatever has fallen due did so for all members at once, so their turns count from now. */
    private void clockJumped() {
        situation = List.of();
        changed();
    }

    /**
     * Finds out whether an attempt is running, if the record says so or a step of ours has just been answered. That read also
     * queues behind those that the step set off, so the plan sees their results.
     */
    private void look(boolean afterStep) {
        enter(new Planning());
        Membership.View member = membership.view();
        Stored<Progress> record = progress.stored();
        if (member == null || !orders.isKnown() || !progress.isKnown()) {
            return;
        }
        if (afterStep || (record != null && record.value().isRunning())) {
            String running = job.nodes().running();
            scope.hold(member.session().watch(running, WatchKind.DATA, event -> look(true)));
            member.session().read(scope, new Request.GetData(running, true), this::refused, node -> {
                if (node != null && node.stat().getEphemeralOwner() == 0) {
                    throw new IncompatibleException(running + " is not ephemeral, so no member made it; delete it");
                }
                plan(member, node != null, false);
            });
        } else {
            plan(member, false, false);
        }
    }

    private void plan(Membership.View member, boolean runnerAlive, boolean again) {
        if (!clock.isFresh(isOurs(orders.stored()) && progress.stored() != null ? LONGEST_SLEEP : FRESH)) {
            readClock(member, () -> plan(member, runnerAlive, again));
            return;
        }
        long now = clock.now();
        Stored<Orders> told = orders.stored();
        Stored<Progress> record = progress.stored();
        if (told == null || (isOurs(told) && !told.value().paused())) {
            readySince = Math.min(readySince, now);
        }
        List<?> seen = List.of(told == null ? -1 : told.version(), record == null ? -1 : record.version(), runnerAlive);
        situationSince = seen.equals(situation) ? Math.min(situationSince, now) : now;
        situation = seen;
        var input =
                new Planner.Situation(told, record, member.members(), member.joinedAt(), runnerAlive, readySince, now);
        Consumer<Step> planned = scope.untilReset(step -> await(new Basis(member, told, again), step));
        Consumer<BatonException> failed = scope.untilReset(this::refused);
        planning.execute(() -> {
            try {
                Step step = planner.plan(input);
                core.loop().execute(() -> planned.accept(step));
            } catch (Throwable e) {
                var cause = new InvalidInputException(
                        "The timetable " + Text.quote(job.settings().record().timetable()) + " failed: "
                                + Text.quote(AttemptRecord.describe(e)),
                        e);
                core.loop().execute(() -> failed.accept(cause));
            }
        });
    }

    private void await(Basis basis, Step step) {
        state = new Waiting();
        if (step instanceof Step.Store store) {
            write(basis.member(), store.ops(), () -> {});
            return;
        }
        Orders told = requireNonNull(basis.orders()).value();
        status.show(
                !isOurs(basis.orders())
                        ? ScheduleState.SUPERSEDED
                        : told.paused() ? ScheduleState.PAUSED : ScheduleState.WAITING);
        if (step instanceof Step.Shared shared) {
            awaitTurn(basis, shared);
        } else {
            recovered();
        }
    }

    private void awaitTurn(Basis basis, Step.Shared step) {
        long delay = Turns.delay(basis.member(), step.from().value(), job.settings());
        // Turns count from the last change too, or all members would try at once whenever a step is overdue.
        long left = Math.max(step.dueAt(), situationSince) + delay - clock.now();
        long lead = delay == 0 ? LEAD : 0;
        if (!clock.isFresh(left <= 0 ? FRESH : left <= lead ? FRESH - 2 * LEAD : LONGEST_SLEEP)) {
            readClock(basis.member(), () -> awaitTurn(basis, step));
        } else if (left > 0) {
            recovered();
            long sleep = TimeUnit.MILLISECONDS.toNanos(Math.min(left > lead ? left - lead : left, LONGEST_SLEEP));
            enter(new Waiting());
            scope.hold(core.loop()
                    .schedule(sleep, () -> awaitTurn(new Basis(basis.member(), basis.orders(), false), step)));
        } else if (clock.now() >= step.validUntil() && !basis.again()) {
            enter(new Planning());
            plan(basis.member(), false, true);
        } else {
            take(basis, step);
        }
    }

    private void take(Basis basis, Step.Shared step) {
        Membership.View member = basis.member();
        // The member's node shows that the tree has not been deleted and made again, with the same versions.
        List<Op> ops = new ArrayList<>(List.of(
                Op.check(job.nodes().member(member.ownName())),
                Op.check(job.nodes().orders(), requireNonNull(basis.orders()).version())));
        Progress from = step.from().value();
        if (step instanceof Step.Start start) {
            run(member, start, ops);
        } else if (step instanceof Step.PassOver pass) {
            ops.add(Op.setData(
                    job.nodes().progress(),
                    from.at(pass.to()).toBytes(),
                    step.from().version()));
            write(member, ops, () -> status.report().missed(pass.missed()));
        } else {
            AttemptRecord lost =
                    from.latest().orElseThrow().ended(clock.now(), Outcome.LOST, AttemptRecord.RUNNER_GONE);
            Progress noted = from.ended(lost, job.settings().backoffAfter(lost, core.random()));
            ops.add(Op.setData(
                    job.nodes().progress(), noted.toBytes(), step.from().version()));
            write(member, ops, () -> status.report().lost(lost));
        }
    }

    private void run(Membership.View member, Step.Start step, List<Op> guards) {
        List<BatonException> failures = new ArrayList<>(1);
        Runner runner = new Runner(job, member, step, status, cause -> {
            failures.add(0, cause);
            status.failed(cause);
        });
        enter(new Running(runner));
        runner.claim(guards);
        scope.after(
                runner.nodeGone(),
                () -> scope.after(runner.taskReturned(), () -> {
                    if (failures.isEmpty()) {
                        recovered();
                        look(true);
                    } else {
                        refused(failures.get(0));
                    }
                }));
    }

    private void write(Membership.View member, List<Op> ops, Runnable ifApplied) {
        enter(new Writing());
        Request.Write request = new Request.Write(ops);
        Call<?> call = member.session().send(request, scope.untilReset(result -> {
            if (result.isOk()) {
                ifApplied.run();
            }
            if (result.isOk()
                    || Errors.isConflict(result.code())
                    || result.inDoubt()
                    || member.session().hasEnded()) {
                look(true);
            } else {
                refused(core.error(request, result));
            }
        }));
        scope.hold(call::cancel);
    }

    private void readClock(Membership.View member, Runnable then) {
        Op touch = Op.setData(
                job.nodes().member(member.ownName()), job.settings().record().toBytes(), Op.ANY_VERSION);
        Futures.onDone(
                clock.read(member.session(), Request.write(touch)),
                scope.untilReset(read -> then.run()),
                scope.untilReset(cause -> refused((BatonException) cause)));
    }

    private boolean isOurs(@Nullable Stored<Orders> told) {
        return told != null
                && told.value().timetable().equals(job.settings().record().timetable());
    }

    @Override
    public void failed(BatonException cause) {
        status.failed(cause);
    }

    /** For a step of this class's own, which nothing else would try again. */
    private void refused(BatonException cause) {
        status.failed(cause);
        enter(new Planning());
        retry.later(() -> look(true));
        scope.hold(retry);
    }

    private void recovered() {
        retry.succeeded();
        status.recovered();
    }

    @Override
    public void connected(Session session) {
        clock.forget();
        status.show(ScheduleState.JOINING);
    }

    @Override
    public void ended(Session session) {
        if (!core.isOpen()) {
            managerStopped();
        }
    }

    private void managerStopped() {
        BatonException why = core.whyNotOpen();
        if (why instanceof ClosedException) {
            Futures.logFailure(leave());
        } else {
            status.failed(why);
        }
    }

    @Override
    public CompletionStage<?> flush() {
        return leave();
    }
}
