package dev.baton.registry;

import static java.util.Objects.requireNonNull;

import dev.baton.registry.Registration.State;
import dev.baton.session.BatonException;
import dev.baton.session.ClosedException;
import dev.baton.session.IncompatibleException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.Subscription;
import dev.baton.session.WriteConflictException;
import dev.baton.session.internal.Backoff;
import dev.baton.session.internal.Call;
import dev.baton.session.internal.Core;
import dev.baton.session.internal.Op;
import dev.baton.session.internal.Parents;
import dev.baton.session.internal.Paths;
import dev.baton.session.internal.Request;
import dev.baton.session.internal.Result;
import dev.baton.session.internal.Session;
import dev.baton.session.internal.Text;
import dev.baton.session.internal.WatchKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.zookeeper.KeeperException.Code;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The provider's protocol: keeps one instance node equal to the latest intent. On the loop, unless a method says
 * otherwise.
 *
 * <pre>
 * LOOKING -- differs --> WRITING -- any answer, or none --> LOOKING
 * LOOKING -- matches --> SETTLED -- node changed, new intent, renewal due --> LOOKING or WRITING
 * LOOKING or WRITING -- refused, or conflicts in a row --> RESTING --> LOOKING
 * any -- new session --> LOOKING;  any -- removed, superseded, manager closed --> ENDED
 * </pre>
 *
 * One step is in flight at a time, and no write is ever repeated: whatever became of it, the next look tells.
 */
final class Provider implements Core.Observer {
    private static final Logger LOG = LoggerFactory.getLogger(Provider.class);
    private static final int PROMPT_RETRIES = 4;
    private static final Backoff CONTENDED = new Backoff(Duration.ofMillis(20), Duration.ofSeconds(5));

    private enum Step {
        LOOKING,
        WRITING,
        SETTLED,
        RESTING,
        ENDED
    }

    private enum Goal {
        /** Has not been stored yet, and replaces whoever has the id. */
        TAKE_OVER,
        /** Gives way to anyone who registered later. */
        KEEP,
        REMOVE,
        /** Has been superseded, and clears away its companion. */
        YIELD
    }

    private final Core core;
    private final Options options;
    private final RegistryMeters meters;
    private final Claim claim;
    private final String path;
    private final Outcomes outcomes = new Outcomes();
    private final List<Subscription> forSession = new ArrayList<>();
    private Subscription observation = () -> {};
    private Subscription renewal = () -> {};
    private Subscription inStep = () -> {};

    private volatile Instance intent;
    private volatile State state = State.REPAIRING;
    private Step step = Step.RESTING;
    private Goal goal = Goal.TAKE_OVER;
    private long stepNumber;
    private @Nullable Sighting settledOn;
    private boolean stored;
    private int failures;

    /** On any thread. */
    Provider(Core core, Options options, RegistryMeters meters, ServiceDescriptor descriptor, Endpoint endpoint) {
        this.core = core;
        this.options = options;
        this.meters = meters;
        this.intent = new Instance(descriptor, endpoint, core.loop().wallMillis());
        this.claim = new Claim(options, intent.key(), intent.describedAt());
        this.path = claim.path();
    }

    /** On any thread. */
    Instance intent() {
        return intent;
    }

    /** On any thread. */
    State state() {
        return state;
    }

    Outcomes outcomes() {
        return outcomes;
    }

    boolean isWanted() {
        return step != Step.ENDED && (goal == Goal.TAKE_OVER || goal == Goal.KEEP);
    }

    /** Before the start: keeps the rank of a superseded provider, so that this one does not take the id back. */
    void rankAs(Provider superseded) {
        claim.rankAs(superseded.claim);
        goal = Goal.KEEP;
    }

    void start(CompletableFuture<Void> done) {
        outcomes.add(done);
        claim.name(core.uniqueId());
        observation = core.observe(this);
        if (options.lifetime().mode().isTTL()) {
            scheduleRenewal();
        }
        joinSession();
    }

    void change(UnaryOperator<Instance> edit, CompletableFuture<Void> done) {
        if (isWanted()) {
            intent = edit.apply(intent);
            outcomes.add(done);
            nudge();
        } else {
            done.completeExceptionally(whyStopped());
        }
    }

    void remove(CompletableFuture<Void> done) {
        if (step == Step.ENDED && isLeaving()) {
            done.complete(null);
        } else if (step == Step.ENDED) {
            done.completeExceptionally(whyStopped());
        } else {
            if (isWanted()) {
                goal = Goal.REMOVE;
                state = State.CLOSED;
                outcomes.stopped(path, whyStopped());
            }
            outcomes.add(done);
            if (outcomes.hasWritten()) {
                nudge();
            } else {
                left();
            }
        }
    }

    @Override
    public void ended(Session session) {
        if (stored && isWanted()) {
            state = State.REPAIRING;
        }
        joinSession();
    }

    @Override
    public CompletionStage<?> flush() {
        CompletableFuture<Void> done = new CompletableFuture<>();
        outcomes.add(done);
        // A change or removal that is under way matters only to a node that outlasts the session, or to a guard.
        if (step == Step.SETTLED || step == Step.RESTING || !core.session().isConnected()) {
            done.complete(null);
        }
        return done;
    }

    private void joinSession() {
        leaveSession();
        if (!core.isOpen()) {
            fail(core.whyNotOpen());
            return;
        }
        Session session = core.session();
        try {
            claim.ephemeralPaths().forEach(each -> forSession.add(session.reserveEphemeral(each)));
        } catch (LimitExceededException e) {
            leaveSession();
            refused(e);
            return;
        }
        // In any other step a look follows anyway, or is in flight and will show the change.
        forSession.add(session.watch(path, WatchKind.DATA, event -> {
            if (step == Step.SETTLED) {
                look();
            }
        }));
        look();
    }

    private void leaveSession() {
        forSession.forEach(Subscription::close);
        forSession.clear();
    }

    private void nudge() {
        if (step == Step.SETTLED) {
            decide(requireNonNull(settledOn));
        } else if (step == Step.RESTING) {
            resume();
        }
    }

    private void resume() {
        if (forSession.isEmpty()) {
            joinSession();
        } else {
            look();
        }
    }

    private void scheduleRenewal() {
        renewal = core.loop()
                .schedule(TimeUnit.MILLISECONDS.toNanos(options.lifetime().ttlMillis()) / 3, () -> {
                    scheduleRenewal();
                    claim.renew();
                    if (step == Step.SETTLED) {
                        nudge();
                    }
                });
    }

    /** Companions first: if a takeover falls between the two reads, the list is stale and any write fails on it. */
    private void look() {
        enter(Step.LOOKING);
        Request.GetChildren list = new Request.GetChildren(claim.folder(), false);
        Request.GetData read = new Request.GetData(path, true);
        AtomicReference<Result<Request.Children>> listed = new AtomicReference<>(Result.failed(Code.CONNECTIONLOSS));
        Call<?> first = send(list, listed::set);
        Call<?> second = send(read, node -> {
            Result<Request.Children> companions = requireNonNull(listed.get());
            if (isUsable(list, companions) && isUsable(read, node)) {
                decide(Sighting.of(claim.folder(), companions, node));
            }
        });
        inStep = () -> {
            first.cancel();
            second.cancel();
        };
    }

    private boolean isUsable(Request<?> read, Result<?> result) {
        if (result.is(Code.CONNECTIONLOSS)) {
            look();
        } else if (!result.isOk() && !result.is(Code.NONODE)) {
            refused(core.error(read, result));
        } else {
            return true;
        }
        return false;
    }

    private void decide(Sighting seen) {
        long session = core.session().id();
        if (goal == Goal.TAKE_OVER && claim.hasLeftTrace(seen, session)) {
            goal = Goal.KEEP; // The first write went through, and its reply was lost.
        }
        if (goal == Goal.KEEP && claim.isOutranked(seen, session)) {
            LOG.warn("{} was taken over by a later provider with the same id; this one stops", Text.printable(path));
            goal = Goal.YIELD;
            state = State.SUPERSEDED;
            outcomes.stopped(path, whyStopped());
        }
        if (isLeaving()) {
            leave(claim.toLeave(seen, session));
        } else if (goal == Goal.KEEP) {
            store(seen, session);
        } else if (seen.stamp().newerFormat()) {
            fail(new IncompatibleException(path + " holds a record in a newer format than this Baton's; upgrade it"));
        } else {
            claim.outrank(seen);
            store(seen, session);
        }
    }

    private void store(Sighting seen, long session) {
        if (!claim.stands(seen, session)) {
            state = State.REPAIRING;
        }
        List<Op> ops = claim.toStore(intent, seen, session);
        List<CompletableFuture<Void>> covered = outcomes.waiting();
        if (ops.isEmpty()) {
            enter(Step.SETTLED);
            settledOn = seen;
            failures = 0;
            confirm(covered);
        } else {
            write(ops, () -> {
                look();
                confirm(covered);
            });
        }
    }

    private void confirm(List<CompletableFuture<Void>> covered) {
        if (isWanted()) {
            if (stored && state == State.REPAIRING) {
                meters.reregistrations.increment();
            }
            goal = Goal.KEEP;
            state = State.REGISTERED;
        }
        stored = true;
        outcomes.stored(covered);
    }

    private void leave(List<Op> ops) {
        if (ops.isEmpty()) {
            left();
        } else {
            write(ops, this::left);
        }
    }

    private void write(List<Op> ops, Runnable onApplied) {
        if (!outcomes.beginWrite()) {
            goal = Goal.REMOVE;
            left();
            return;
        }
        enter(Step.WRITING);
        Request.Write write = new Request.Write(ops);
        send(write, result -> {
            Op failed = ops.get(result.failedOp());
            if (!result.is(Code.CONNECTIONLOSS)) {
                outcomes.writeAnswered();
            }
            if (result.isOk()) {
                onApplied.run();
            } else if (result.is(Code.CONNECTIONLOSS)) {
                look();
            } else if (result.is(Code.NONODE) && failed instanceof Op.Create) {
                makeParent(failed.path());
            } else if (isRace(result.code(), failed)) {
                conflicted();
            } else {
                refused(core.error(write, result));
            }
        });
    }

    /** Children of anything but the companions' folder were put there by hand, and no retry gets past them. */
    private boolean isRace(Code code, Op failed) {
        return switch (code) {
            case NONODE, NODEEXISTS, BADVERSION -> true;
            case NOTEMPTY -> failed.path().equals(claim.folder());
            default -> false;
        };
    }

    private void makeParent(String child) {
        Consumer<Runnable> inThisStep = inThisStep(Runnable::run);
        Parents.ensure(
                core.session(),
                Paths.parent(child),
                () -> inThisStep.accept(this::conflicted),
                error -> inThisStep.accept(() -> refused(error)));
    }

    private void conflicted() {
        if (++failures <= PROMPT_RETRIES) {
            look();
        } else {
            rest(CONTENDED.nanosAfter(failures - PROMPT_RETRIES, core.random()));
        }
    }

    private void refused(BatonException error) {
        if (!stored && !outcomes.isInDoubt()) {
            fail(error);
            return;
        }
        if (outcomes.refused(error)) {
            LOG.warn("{}; the registration keeps trying", error.getMessage());
        }
        rest(Backoff.REPAIR.nanosAfter(++failures, core.random()));
    }

    private void rest(long nanos) {
        enter(Step.RESTING);
        inStep = core.loop().schedule(nanos, this::resume);
    }

    private void left() {
        outcomes.stored(outcomes.waiting());
        end();
    }

    private void fail(BatonException error) {
        outcomes.stopped(path, error);
        // Nothing was removed, and a later call must not be told otherwise.
        goal = Goal.KEEP;
        end();
    }

    private void end() {
        enter(Step.ENDED);
        observation.close();
        renewal.close();
        leaveSession();
        if (state != State.SUPERSEDED) {
            state = State.CLOSED;
        }
        outcomes.ended().complete(state);
    }

    private void enter(Step next) {
        inStep.close();
        inStep = () -> {};
        stepNumber++;
        step = next;
    }

    private <T> Call<T> send(Request<T> request, Consumer<Result<T>> onResult) {
        return core.session().send(request, inThisStep(onResult));
    }

    /** Drops an answer that comes after the step or its session is over; {@link #ended} deals with the latter. */
    private <T> Consumer<T> inThisStep(Consumer<T> action) {
        long number = stepNumber;
        Session session = core.session();
        return answer -> {
            if (number == stepNumber && !session.hasEnded()) {
                action.accept(answer);
            }
        };
    }

    private boolean isLeaving() {
        return goal == Goal.REMOVE || goal == Goal.YIELD;
    }

    private BatonException whyStopped() {
        return state == State.SUPERSEDED
                ? new WriteConflictException(Text.printable(path) + " belongs to a later provider with the same id")
                : new ClosedException("The registration at " + Text.printable(path) + " is closed");
    }
}
