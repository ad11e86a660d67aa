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
import java.util.Arrays;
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
    private final String path;
    private final String folder;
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
    private String owner = "";
    private long since;
    private @Nullable Sighting settledOn;
    private int writtenVersion = -1;
    private boolean stored;
    private int failures;

    /** On any thread. */
    Provider(Core core, Options options, RegistryMeters meters, ServiceDescriptor descriptor, Endpoint endpoint) {
        this.core = core;
        this.options = options;
        this.meters = meters;
        this.intent = new Instance(descriptor, endpoint, core.loop().wallMillis());
        this.path = options.instancePath(intent.key());
        this.folder = options.ownerPath(intent.key());
        this.since = intent.describedAt();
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
        since = superseded.since;
        goal = Goal.KEEP;
    }

    void start(CompletableFuture<Void> done) {
        outcomes.add(done);
        owner = core.uniqueId();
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
            forSession.add(session.reserveEphemeral(Paths.child(folder, Sighting.companion(since, owner, -1))));
            if (options.lifetime().mode().isEphemeral()) {
                forSession.add(session.reserveEphemeral(path));
            }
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
                    writtenVersion = -1;
                    if (step == Step.SETTLED) {
                        nudge();
                    }
                });
    }

    /** Companions first: if a takeover falls between the two reads, the list is stale and any write fails on it. */
    private void look() {
        enter(Step.LOOKING);
        Request.GetChildren list = new Request.GetChildren(folder, false);
        Request.GetData read = new Request.GetData(path, true);
        AtomicReference<Result<Request.Children>> listed = new AtomicReference<>(Result.failed(Code.CONNECTIONLOSS));
        Call<?> first = send(list, listed::set);
        Call<?> second = send(read, node -> {
            Result<Request.Children> companions = requireNonNull(listed.get());
            if (isUsable(list, companions) && isUsable(read, node)) {
                decide(Sighting.of(folder, companions, node));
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
        Request.Node node = seen.node();
        boolean mine = node != null
                && (seen.stamp().owner().equals(owner)
                        || (seen.isHeldBy(companion())
                                && node.stat().getEphemeralOwner()
                                        == core.session().id()));
        long rival = Math.max(seen.latestRival(owner), mine ? -1 : seen.stamp().since() - 1);
        boolean newerFormat = !mine && seen.stamp().newerFormat();
        if (goal == Goal.TAKE_OVER && (mine || !seen.companionsOf(owner).isEmpty())) {
            goal = Goal.KEEP; // The claim went through, and its reply was lost.
        }
        if (goal == Goal.TAKE_OVER && newerFormat) {
            fail(new IncompatibleException(path + " holds a record in a newer format than this Baton's; upgrade it"));
            return;
        }
        if (goal == Goal.TAKE_OVER) {
            // Outranks the predecessor whatever the two clocks say.
            since = Math.max(since, rival + 2);
        } else if (goal == Goal.KEEP && (rival >= since || newerFormat)) {
            LOG.warn("{} was taken over by a later provider with the same id; this one stops", Text.printable(path));
            goal = Goal.YIELD;
            state = State.SUPERSEDED;
            outcomes.stopped(path, whyStopped());
        }
        if (isLeaving()) {
            leave(seen, mine);
        } else {
            store(seen, mine);
        }
    }

    private void store(Sighting seen, boolean mine) {
        Request.Node node = seen.node();
        Lifetime lifetime = options.lifetime();
        byte[] data = InstanceJson.write(intent, owner, since, options);
        List<Op> ops = new ArrayList<>(seen.claim(companion()));
        long rightSession = lifetime.mode().isEphemeral() ? core.session().id() : 0;
        if (node == null || !mine || node.stat().getEphemeralOwner() != rightSession) {
            state = State.REPAIRING;
            if (node != null) {
                ops.add(Op.delete(path, node.stat().getVersion()));
            }
            ops.add(new Op.Create(path, data, lifetime.mode(), lifetime.ttlMillis()));
            writtenVersion = 0;
        } else if (node.stat().getVersion() != writtenVersion || !Arrays.equals(node.data(), data)) {
            ops.add(Op.setData(path, data, node.stat().getVersion()));
            if (lifetime.mode().isEphemeral()) {
                // Tells readers that are cut off which services to read again.
                ops.add(Op.setData(Paths.parent(path), Op.NO_DATA, Op.ANY_VERSION));
            }
            writtenVersion = node.stat().getVersion() + 1;
        } else if (!seen.isHeldBy(companion())) {
            ops.add(Op.check(path, writtenVersion));
        } else {
            enter(Step.SETTLED);
            settledOn = seen;
            failures = 0;
            confirm(outcomes.waiting());
            return;
        }
        List<CompletableFuture<Void>> covered = outcomes.waiting();
        write(ops, () -> {
            look();
            confirm(covered);
        });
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

    private void leave(Sighting seen, boolean mine) {
        List<Op> ops = new ArrayList<>(mine ? seen.vacate() : seen.deletes(seen.companionsOf(owner)));
        if (mine) {
            ops.addAll(Sighting.withdrawal(path, requireNonNull(seen.node()).stat()));
        }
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
            switch (result.code()) {
                case OK -> onApplied.run();
                case CONNECTIONLOSS -> look();
                case NONODE, NODEEXISTS, BADVERSION -> {
                    if (result.is(Code.NONODE) && failed instanceof Op.Create) {
                        makeParent(failed.path());
                    } else {
                        conflicted();
                    }
                }
                default -> {
                    if (result.is(Code.NOTEMPTY) && failed.path().equals(folder)) {
                        conflicted();
                    } else {
                        refused(core.error(write, result));
                    }
                }
            }
        });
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

    private String companion() {
        return Sighting.companion(since, owner, core.session().id());
    }

    private BatonException whyStopped() {
        return state == State.SUPERSEDED
                ? new WriteConflictException(Text.printable(path) + " belongs to a later provider with the same id")
                : new ClosedException("The registration at " + Text.printable(path) + " is closed");
    }
}
