package dev.baton.election.internal;

import dev.baton.election.CandidateState;
import dev.baton.session.BatonException;
import dev.baton.session.ClosedException;
import dev.baton.session.EndReason;
import dev.baton.session.Grant;
import dev.baton.session.GrantLostException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.client.Lease;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.recipe.ExclusiveNode;
import dev.baton.session.internal.recipe.LeasedGrant;
import dev.baton.session.internal.runtime.Backoff;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Retry;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.WatchKind;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import org.apache.zookeeper.Watcher.Event.EventType;
import org.jspecify.annotations.Nullable;

/**
 * One candidate in an election. It makes its own node, tries to create the master node, and otherwise stands by until
 * that node goes. Its invariant: a term is valid only while the master node is this candidate's, and after a clean
 * step-down that node stays until the user's listener and task have finished.
 *
 * <p>Beside a latch it goes from Joining to Standby, and bids only once its {@link LatchNode} is first. That node is removed
 * after the master node, so the latches wait for a step-down too.
 *
 * <p>Each change of state silences the timers, watches and reads of the last, so no stale callback can act.
 *
 * <pre>
 * Resting -> Joining -> Bidding -> Trying -> TakingOver -> Leading -> SteppingDown
 *    ^                     ^        | ^
 *    |                     |        v | (a clean step-down)
 *    |                     +----- Standby
 *    +-- Clearing (from any of those) -> Closed
 * </pre>
 */
final class Candidacy implements Core.Observer, CandidateNode.Listener, ExclusiveNode.Listener {
    /** Even with no rejoin delay, one that resigns stays out for long enough that another can win. */
    private static final long HEAD_START = TimeUnit.MILLISECONDS.toNanos(250);

    private sealed interface State {}

    /** A state with a candidate's node and no try at the master node. */
    private sealed interface Placed extends State {
        CandidateNode place();
    }

    private record Resting() implements State {}

    private record Joining(CandidateNode place) implements Placed {}

    /** Reading the epoch before a try at the master node, or the master node after a lost one. */
    private record Bidding(CandidateNode place) implements Placed {}

    private record Standby(CandidateNode place) implements Placed {}

    private record Trying(CandidateNode place, ExclusiveNode master, long delay, long since) implements State {}

    /** Holding the master node, and waiting for the takeover delay and then for a lease. */
    private record TakingOver(CandidateNode place, ExclusiveNode master) implements State {}

    private record Leading(CandidateNode place, ExclusiveNode master, LeasedGrant term) implements State {}

    /** Keeping the master node until the listener and the task have finished. */
    private record SteppingDown() implements State {}

    /** Removing this try's nodes. */
    private record Clearing() implements State {}

    private record Closed() implements State {}

    private final Core core;
    private final ElectionNodes nodes;
    private final ElectionBuilder.Settings settings;
    private final TermCallbacks callbacks;
    private final CandidateStatus status;
    private final Retry retry;
    private final LatchWarning latchWarning;
    private final Scope scope = new Scope();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private Subscription sessionEvents = () -> {};
    private State state = new Resting();
    private boolean leaving;
    private boolean sawElection;

    Candidacy(Core core, ElectionBuilder.Settings settings, TermCallbacks callbacks, CandidateStatus status) {
        this.core = core;
        this.nodes = settings.nodes();
        this.settings = settings;
        this.callbacks = callbacks;
        this.status = status;
        this.retry = core.newRetry(Backoff.REPAIR);
        this.latchWarning = new LatchWarning(settings);
    }

    void start() {
        sessionEvents = core.observe(this);
        stand();
    }

    /** Completes when this candidate's nodes are gone for good. */
    CompletableFuture<Void> leave() {
        leaving = true;
        if (state instanceof Resting) {
            rest(0);
        } else {
            withdraw(EndReason.RELEASED, 0);
        }
        return closed;
    }

    private void enter(State next) {
        scope.reset();
        state = next;
        if (next instanceof Standby || next instanceof TakingOver) {
            retry.succeeded();
            status.recovered();
        }
        show();
    }

    private void stand() {
        if (!core.isOpen()) {
            managerStopped();
            return;
        }
        CandidateRecord record = new CandidateRecord(core.uniqueId(), settings.id(), settings.data());
        CandidateNode place = new CandidateNode(core.session(), nodes, record, this);
        enter(new Joining(place));
        place.take(settings.latch());
    }

    /** A newcomer bids even if there is a master: losing shows that it has the rights to win. */
    @Override
    public void placed(CandidateNode place) {
        bid(place);
        latchWarning.lookOnce(place.session);
    }

    @Override
    public void behindLatch(CandidateNode place) {
        enter(new Standby(place));
    }

    private void bid(CandidateNode place) {
        enter(new Bidding(place));
        long since = core.loop().now();
        place.session.read(scope, new Request.GetData(nodes.epoch(), false), this::failed, epoch -> {
            // No epoch means a first master, unless the tree has vanished from under an earlier one.
            boolean nobodyAtWork = epoch == null ? !sawElection : nodes.isReleased(epoch);
            sawElection = true;
            OptionalInt version = epoch == null
                    ? OptionalInt.empty()
                    : OptionalInt.of(epoch.stat().getVersion());
            takeMaster(place, version, nobodyAtWork, since);
        });
    }

    private void takeMaster(CandidateNode place, OptionalInt epochVersion, boolean nobodyAtWork, long since) {
        // The epoch says nothing of an old latch's work.
        long delay = nobodyAtWork && settings.latch() == null ? 0 : settings.takeoverDelay();
        ExclusiveNode master = nodes.masterNode(place, this);
        enter(new Trying(place, master, delay, since));
        master.take(epochVersion);
    }

    @Override
    public void beaten() {
        CandidateNode place = ((Trying) state).place();
        enter(new Bidding(place));
        lookAtMaster(place);
    }

    private void lookAtMaster(CandidateNode place) {
        boolean watch = place.isAtFront();
        place.session.read(scope, new Request.GetData(nodes.master(), watch), this::failed, master -> {
            if (master == null) {
                bid(place);
            } else {
                nodes.checkEphemeral(master);
                standBy(place, watch);
            }
        });
    }

    private void standBy(CandidateNode place, boolean watching) {
        enter(new Standby(place));
        if (watching) {
            StepDownWatch stepDown = new StepDownWatch(scope, place.session, nodes);
            scope.hold(place.session.watch(nodes.master(), WatchKind.DATA, event -> {
                OptionalInt released = stepDown.releasedVersion(event);
                if (event.getType() != EventType.NodeDeleted) {
                    lookAtMaster(place);
                } else if (released.isPresent()) {
                    takeMaster(place, released, true, core.loop().now());
                } else {
                    bid(place);
                }
            }));
        } else if (place.isAtFront()) {
            lookAtMaster(place);
        } else {
            scope.hold(place.onReachingFront(() -> lookAtMaster(place)));
        }
    }

    @Override
    public void won() {
        Trying winner = (Trying) state;
        enter(new TakingOver(winner.place(), winner.master()));
        after(winner.delay(), () -> lead(winner));
    }

    private void lead(Trying winner) {
        Lease lease = winner.place().session.lease();
        if (!lease.canGrant()) {
            scope.hold(lease.whenGrantable(() -> lead(winner)));
            return;
        }
        ExclusiveNode master = winner.master();
        List<Op> firstInLatch =
                winner.place().latchNode().map(Op::check).map(List::<Op>of).orElse(List.of());
        LeasedGrant term = master.grant("The term as master of " + nodes.path(), firstInLatch, this::termEnded);
        Grant usersView = status.termBegan(term, winner.since());
        enter(new Leading(winner.place(), master, term));
        latchWarning.watch(term.session(), scope);
        callbacks.begin(term, usersView);
    }

    /** The only way out of {@link Leading}. */
    private void termEnded(EndReason reason) {
        Leading last = (Leading) state;
        status.termEnded(reason);
        callbacks.end(reason);
        // A manager that is closing ends its grants first, while the session still stands.
        boolean managerClosing =
                reason == EndReason.SESSION_ENDED && !last.place().session.hasEnded();
        if (reason == EndReason.RELEASED || managerClosing) {
            long rest = Math.max(settings.rejoinDelay(), HEAD_START);
            enter(new SteppingDown());
            scope.after(callbacks.finished(), () -> {
                // The candidate's node goes too, or its delete would be one more commit ahead of the successor's.
                last.master()
                        .release(
                                ElectionNodes.releasedEpoch(),
                                List.of(Op.delete(last.place().path())));
                clear(last.place(), last.master(), rest);
            });
            if (state instanceof SteppingDown) {
                keepMasterNode(last, core.loop().now() + settings.stepDownTimeout(), rest);
            }
        } else {
            clear(last.place(), last.master(), settings.rejoinDelay());
        }
    }

    private void keepMasterNode(Leading last, long until, long rest) {
        long left =
                Math.min(until - core.loop().now(), last.place().session.lease().nanosLeft());
        if (left > 0) {
            after(left, () -> keepMasterNode(last, until, rest));
        } else {
            core.log(Candidacy.class)
                    .warn("{} has ended, but its listener or task has not; a successor may start now", last.term());
            clear(last.place(), last.master(), rest);
        }
    }

    @Override
    public void damaged() {
        // A term logs its own loss, and a step-down deletes the nodes itself.
        if (state instanceof Placed || state instanceof Trying || state instanceof TakingOver) {
            core.log(Candidacy.class).warn("A node of the candidate at {} was deleted; it stands again", nodes.path());
        }
        withdraw(EndReason.NODE_DELETED, settings.rejoinDelay());
    }

    @Override
    public boolean askedToRelease() {
        core.log(Candidacy.class).warn("An operator has asked the master of {} to step down", nodes.path());
        withdraw(EndReason.RELEASED, Math.max(settings.rejoinDelay(), HEAD_START));
        return true;
    }

    @Override
    public void displaced(BatonException cause) {
        if (!(cause instanceof GrantLostException lost)) {
            failed(cause);
        } else if (lost.reason() == EndReason.NODE_DELETED) {
            damaged();
        } else {
            withdraw(EndReason.SESSION_ENDED, 0);
        }
    }

    @Override
    public void failed(BatonException cause) {
        status.failed(cause);
        withdraw(EndReason.RELEASED, retry.nextDelay());
    }

    @Override
    public void stuck(BatonException why) {
        status.failed(why);
    }

    /** Ends the present try, unless it is ending already. */
    private void withdraw(EndReason reason, long rest) {
        if (state instanceof Leading leading) {
            leading.term().end(reason);
        } else if (state instanceof TakingOver winner) {
            clear(winner.place(), winner.master(), rest);
        } else if (state instanceof Trying claiming) {
            clear(claiming.place(), claiming.master(), rest);
        } else if (state instanceof Placed placed) {
            clear(placed.place(), null, rest);
        }
    }

    private void clear(CandidateNode place, @Nullable ExclusiveNode master, long rest) {
        enter(new Clearing());
        CompletableFuture<?> masterGone = master == null ? CompletableFuture.completedFuture(true) : master.giveUp();
        scope.after(masterGone, () -> scope.after(place.leave(), () -> rest(rest)));
    }

    private void rest(long nanos) {
        if (leaving) {
            sessionEvents.close();
            enter(new Closed());
            closed.complete(null);
            return;
        }
        enter(new Resting());
        scope.after(callbacks.finished(), () -> {
            int failedTerms = callbacks.failedTerms();
            long backoff = failedTerms == 0 ? 0 : Backoff.REPAIR.nanosAfter(failedTerms, core.random());
            scope.hold(core.loop().schedule(Math.max(nanos, backoff), this::stand));
        });
    }

    private void after(long nanos, Runnable action) {
        if (nanos == 0) {
            action.run();
        } else {
            scope.hold(core.loop().schedule(nanos, action));
        }
    }

    @Override
    public void connected(Session session) {
        show();
    }

    @Override
    public void disconnected(Session session) {
        show();
    }

    @Override
    public void ended(Session session) {
        if (!core.isOpen()) {
            managerStopped();
        }
        show();
    }

    @Override
    public CompletionStage<?> flush() {
        return leave();
    }

    private void managerStopped() {
        BatonException why = core.whyNotOpen();
        if (why instanceof ClosedException) {
            Futures.logFailure(leave());
        } else {
            status.failed(why);
        }
    }

    private void show() {
        boolean connected = core.session().isConnected();
        if (state instanceof Closed) {
            status.show(CandidateState.CLOSED);
        } else if (state instanceof Leading) {
            status.show(connected ? CandidateState.MASTER : CandidateState.IN_DOUBT);
        } else if (!connected) {
            status.show(CandidateState.DISCONNECTED);
        } else if (state instanceof TakingOver) {
            status.show(CandidateState.TAKING_OVER);
        } else {
            status.show(state instanceof Standby ? CandidateState.STANDBY : CandidateState.JOINING);
        }
    }
}
