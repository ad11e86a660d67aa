package dev.baton.registry.internal.provider;

import dev.baton.registry.Endpoint;
import dev.baton.registry.Registration.State;
import dev.baton.registry.ServiceDescriptor;
import dev.baton.registry.internal.RegistryMeters;
import dev.baton.registry.internal.model.Instance;
import dev.baton.registry.internal.model.RegistryOptions;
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
import org.jspecify.annotations.Nullable;

/**
 * Keeps one instance registered. It holds what the user last asked for, its intent. Each time that its
 * {@link Reconciler} has read the instance's nodes, it decides what to write next.
 *
 * <p>Its goal starts as TAKE_OVER and becomes KEEP once the instance is stored. It ends as REMOVE when the user closes
 * it, or as YIELD when a later provider has the same id. Only in TAKE_OVER does it replace a later provider, so two
 * providers never take an id from each other in turns. On the loop, unless a method says otherwise.
 */
public final class Provider implements Core.Observer, Reconciler.Listener {
    private enum Goal {
        /** Has not been stored yet, and replaces whoever has the id. */
        TAKE_OVER,
        /** Gives way to anyone who registered later. */
        KEEP,
        REMOVE,
        /** Has been superseded, and clears away its companion. */
        YIELD
    }

    final Core core;
    final RegistryOptions options;
    private final RegistryMeters meters;
    private final Ownership ownership;
    final String path;
    private final WaitingCallers callers = new WaitingCallers();
    private final Reconciler reconciler;
    private Subscription observation = () -> {};
    private Subscription renewal = () -> {};

    private volatile Instance intent;
    private volatile State state = State.REPAIRING;
    private volatile boolean healthy = true;
    private Goal goal = Goal.TAKE_OVER;
    private boolean started;
    private boolean stored;

    /** On any thread. */
    public Provider(Providers all, ServiceDescriptor descriptor, Endpoint endpoint) {
        this.core = all.core;
        this.options = all.options;
        this.meters = all.meters;
        this.intent = new Instance(descriptor, endpoint, core.loop().wallMillis());
        this.ownership = new Ownership(options, intent.key(), intent.describedAt());
        this.path = ownership.path;
        this.reconciler = new Reconciler(core, ownership, this);
    }

    /** On any thread. */
    public Instance intent() {
        return intent;
    }

    /** On any thread. */
    public State state() {
        return state;
    }

    /** On any thread. */
    public boolean isHealthy() {
        return healthy;
    }

    /** Takes why the health check failed, or null. The verdict is kept apart from the intent, so it undoes no drain. */
    void healthChecked(@Nullable String failure) {
        if (healthy == (failure == null)) {
            return;
        }
        healthy = failure == null;
        if (failure != null) {
            core.log(Provider.class)
                    .warn("{} is draining, since its health check failed: {}", Text.printable(path), failure);
        }
        if (started && isWanted()) {
            reconciler.decideAgain();
        }
    }

    public WaitingCallers callers() {
        return callers;
    }

    public boolean isWanted() {
        return !reconciler.hasEnded() && (goal == Goal.TAKE_OVER || goal == Goal.KEEP);
    }

    /** Before the start: keeps the rank of a superseded provider, so that this one does not take the id back. */
    void rankAs(Provider superseded) {
        ownership.rankAs(superseded.ownership);
        goal = Goal.KEEP;
    }

    void start(CompletableFuture<Void> done) {
        started = true;
        callers.add(done);
        ownership.identifyAs(core.uniqueId());
        observation = core.observe(this);
        if (options.mode().isTTL()) {
            scheduleRenewal();
        }
        reconciler.joinSession();
    }

    public void change(UnaryOperator<Instance> edit, CompletableFuture<Void> done) {
        if (isWanted()) {
            intent = edit.apply(intent);
            callers.add(done);
            reconciler.decideAgain();
        } else {
            done.completeExceptionally(whyStopped());
        }
    }

    public void remove(CompletableFuture<Void> done) {
        if (reconciler.hasEnded() && isLeaving()) {
            done.complete(null);
        } else if (reconciler.hasEnded()) {
            done.completeExceptionally(whyStopped());
        } else {
            if (isWanted()) {
                goal = Goal.REMOVE;
                state = State.CLOSED;
                callers.stopped(path, whyStopped());
            }
            callers.add(done);
            if (callers.hasWritten()) {
                reconciler.decideAgain();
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
        callers.add(done);
        // The manager is closing. A write under way is worth waiting for: its node may outlast the session, and a
        // removal tells tables not to keep the endpoint as vanished.
        if (reconciler.isSettled()
                || reconciler.isBackingOff()
                || !core.session().isConnected()) {
            done.complete(null);
        }
        return done;
    }

    private void scheduleRenewal() {
        renewal = core.loop().schedule(TimeUnit.MILLISECONDS.toNanos(options.ttlMillis()) / 3, () -> {
            scheduleRenewal();
            ownership.renew();
            if (reconciler.isSettled()) {
                reconciler.decideAgain();
            }
        });
    }

    @Override
    public void saw(ObservedNodes seen) {
        long session = core.session().id();
        if (goal == Goal.TAKE_OVER && ownership.hasLeftTrace(seen, session)) {
            goal = Goal.KEEP; // The first write went through, and its reply was lost.
        }
        if (goal == Goal.KEEP && ownership.isOutranked(seen, session)) {
            core.log(Provider.class)
                    .warn(
                            "{} was taken over by a later provider with the same id; this one stops",
                            Text.printable(path));
            goal = Goal.YIELD;
            state = State.SUPERSEDED;
            callers.stopped(path, whyStopped());
        }
        if (isLeaving()) {
            leave(ownership.toLeave(seen, session));
        } else if (goal == Goal.KEEP) {
            store(seen, session);
        } else if (seen.stamp().newerFormat()) {
            fail(new IncompatibleException(path + " holds a record in a newer format than this Baton's; upgrade it"));
        } else {
            ownership.outrank(seen);
            store(seen, session);
        }
    }

    private void store(ObservedNodes seen, long session) {
        if (!ownership.isInPlace(seen, session)) {
            state = State.REPAIRING;
        }
        if (ownership.needsBid(seen)) {
            write(ownership.toBid(seen, session), reconciler::look);
            return;
        }
        Instance wanted = healthy
                ? intent
                : intent.with(intent.descriptor(), intent.endpoint().withDraining(true), 0);
        List<Op> ops = ownership.toStore(wanted, seen, session);
        List<CompletableFuture<Void>> covered = callers.waiting();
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
                core.log(Provider.class)
                        .warn("{} was lost with its session or deleted, and is registered again", Text.printable(path));
            }
            goal = Goal.KEEP;
            state = State.REGISTERED;
        }
        stored = true;
        callers.stored(covered);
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
        if (!callers.beginWrite()) {
            goal = Goal.REMOVE;
            left();
            return;
        }
        reconciler.write(ops, callers::writeAnswered, onApplied);
    }

    @Override
    public void refused(BatonException error) {
        if (!stored && !callers.isInDoubt()) {
            if (callers.hasWritten() && !options.mode().isEphemeral()) {
                core.session()
                        .cleanUp(
                                Request.write(ownership.toAbandon(core.session().id())));
            }
            fail(error);
            return;
        }
        if (callers.refused(error)) {
            core.log(Provider.class).warn("{}; the registration keeps trying", error.getMessage());
        }
        reconciler.backOff();
    }

    @Override
    public void managerStopped(BatonException why) {
        fail(why);
    }

    private void left() {
        callers.stored(callers.waiting());
        end();
    }

    private void fail(BatonException error) {
        callers.stopped(path, error);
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
        callers.ended.complete(state);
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
