package dev.baton.registry;

import dev.baton.registry.Registration.State;
import dev.baton.session.BatonException;
import dev.baton.session.ClosedException;
import dev.baton.session.IncompatibleException;
import dev.baton.session.Subscription;
import dev.baton.session.WriteConflictException;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.runtime.Text;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One registration: its latest intent, and what it does about each sighting that its {@link Reconciler} brings. On the
 * loop, unless a method says otherwise.
 */
final class Provider implements Core.Observer, Reconciler.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(Provider.class);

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
    private final Reconciler reconciler;
    private Subscription observation = () -> {};
    private Subscription renewal = () -> {};

    private volatile Instance intent;
    private volatile State state = State.REPAIRING;
    private Goal goal = Goal.TAKE_OVER;
    private boolean stored;

    /** On any thread. */
    Provider(Core core, Options options, RegistryMeters meters, ServiceDescriptor descriptor, Endpoint endpoint) {
        this.core = core;
        this.options = options;
        this.meters = meters;
        this.intent = new Instance(descriptor, endpoint, core.loop().wallMillis());
        this.claim = new Claim(options, intent.key(), intent.describedAt());
        this.path = claim.path();
        this.reconciler = new Reconciler(core, claim, this);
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
        return !reconciler.hasEnded() && (goal == Goal.TAKE_OVER || goal == Goal.KEEP);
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
        reconciler.joinSession();
    }

    void change(UnaryOperator<Instance> edit, CompletableFuture<Void> done) {
        if (isWanted()) {
            intent = edit.apply(intent);
            outcomes.add(done);
            reconciler.nudge();
        } else {
            done.completeExceptionally(whyStopped());
        }
    }

    void remove(CompletableFuture<Void> done) {
        if (reconciler.hasEnded() && isLeaving()) {
            done.complete(null);
        } else if (reconciler.hasEnded()) {
            done.completeExceptionally(whyStopped());
        } else {
            if (isWanted()) {
                goal = Goal.REMOVE;
                state = State.CLOSED;
                outcomes.stopped(path, whyStopped());
            }
            outcomes.add(done);
            if (outcomes.hasWritten()) {
                reconciler.nudge();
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
        reconciler.joinSession();
    }

    @Override
    public CompletionStage<?> flush() {
        CompletableFuture<Void> done = new CompletableFuture<>();
        outcomes.add(done);
        // A change or removal that is under way matters only to a node that outlasts the session, or to a guard.
        if (reconciler.isSettled() || reconciler.isResting() || !core.session().isConnected()) {
            done.complete(null);
        }
        return done;
    }

    private void scheduleRenewal() {
        renewal = core.loop()
                .schedule(TimeUnit.MILLISECONDS.toNanos(options.lifetime().ttlMillis()) / 3, () -> {
                    scheduleRenewal();
                    claim.renew();
                    if (reconciler.isSettled()) {
                        reconciler.nudge();
                    }
                });
    }

    @Override
    public void saw(Sighting seen) {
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
        if (claim.needsBid(seen)) {
            write(claim.toBid(seen, session), reconciler::look);
            return;
        }
        List<Op> ops = claim.toStore(intent, seen, session);
        List<CompletableFuture<Void>> covered = outcomes.waiting();
        if (ops.isEmpty()) {
            reconciler.settle(seen);
            confirm(covered);
        } else {
            write(ops, () -> {
                reconciler.look();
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
        } else if (ops.stream().anyMatch(op -> op.path().equals(path))) {
            write(ops, this::left);
        } else {
            // Until the companion was gone, a late write of an earlier session could still make the node.
            write(ops, reconciler::look);
        }
    }

    private void write(List<Op> ops, Runnable onApplied) {
        if (!outcomes.beginWrite()) {
            goal = Goal.REMOVE;
            left();
            return;
        }
        reconciler.write(ops, outcomes::writeAnswered, onApplied);
    }

    @Override
    public void refused(BatonException error) {
        if (!stored && !outcomes.isInDoubt()) {
            if (outcomes.hasWritten() && !options.lifetime().mode().isEphemeral()) {
                core.session()
                        .retrying(Request.write(claim.toAbandon(core.session().id())), result -> {});
            }
            fail(error);
            return;
        }
        if (outcomes.refused(error)) {
            LOG.warn("{}; the registration keeps trying", error.getMessage());
        }
        reconciler.backOff();
    }

    @Override
    public void managerStopped(BatonException why) {
        fail(why);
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
        reconciler.end();
        observation.close();
        renewal.close();
        if (state != State.SUPERSEDED) {
            state = State.CLOSED;
        }
        outcomes.ended().complete(state);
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
