package dev.baton.election;

import dev.baton.session.BatonException;
import dev.baton.session.ClosedException;
import dev.baton.session.EndReason;
import dev.baton.session.Grant;
import dev.baton.session.GrantLostException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.client.Lease;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.recipe.LeasedGrant;
import dev.baton.session.internal.runtime.Backoff;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.WatchKind;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import org.apache.zookeeper.Watcher.Event.EventType;
import org.jspecify.annotations.Nullable;

/**
 * One candidate's state machine. It runs on the loop, and each change of state silences the timers, watches and reads of
 * the last, so no stale callback can act.
 *
 * <pre>
 * Resting -> Joining -> Bidding -> Claiming -> TakingOver -> Leading -> SteppingDown
 *    ^                     ^         | ^
 *    |                     |         v | (a clean step-down)
 *    |                     +------ Standby
 *    +-- Clearing (from any of those) -> Closed
 * </pre>
 */
final class Candidacy implements Core.Observer, Place.Listener, Claim.Listener {
    /** Even with no rejoin delay, one that resigns stays out for long enough that another can win. */
    private static final long HEAD_START = TimeUnit.MILLISECONDS.toNanos(250);

    private sealed interface State {}

    /** A state with a candidate's node and no claim. */
    private sealed interface Placed extends State {
        Place place();
    }

    private record Resting() implements State {}

    private record Joining(Place place) implements Placed {}

    /** Reading the epoch before a claim, or the master node after a lost one. */
    private record Bidding(Place place) implements Placed {}

    private record Standby(Place place) implements Placed {}

    private record Claiming(Place place, Claim claim, long delay, long since) implements State {}

    /** Holding the master node, and waiting for the takeover delay and then for a lease. */
    private record TakingOver(Place place, Claim claim) implements State {}

    private record Leading(Place place, Claim claim, LeasedGrant term) implements State {}

    /** Keeping the master node until the listener and the task have finished. */
    private record SteppingDown() implements State {}

    /** Removing this attempt's nodes. */
    private record Clearing() implements State {}

    private record Closed() implements State {}

    private final Core core;
    private final Layout layout;
    private final ElectionBuilder.Settings settings;
    private final Duties duties;
    private final Status status;
    private final Scope scope = new Scope();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private Subscription sessionEvents = () -> {};
    private State state = new Resting();
    private boolean leaving;
    private boolean sawElection;
    private int failures;

    Candidacy(Core core, Layout layout, ElectionBuilder.Settings settings, Duties duties, Status status) {
        this.core = core;
        this.layout = layout;
        this.settings = settings;
        this.duties = duties;
        this.status = status;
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
            failures = 0;
            status.recovered();
        }
        show();
    }

    private void stand() {
        if (!core.isOpen()) {
            managerStopped();
            return;
        }
        Nomination nomination = new Nomination(core.uniqueId(), settings.id(), settings.data());
        Place place = new Place(core.session(), layout, nomination, this);
        enter(new Joining(place));
        place.take();
    }

    /** A newcomer bids even if there is a master: losing shows that it has the rights to win. */
    @Override
    public void placed(Place place) {
        bid(place);
    }

    private void bid(Place place) {
        enter(new Bidding(place));
        long since = core.loop().now();
        place.session().read(scope, new Request.GetData(layout.epoch(), false), this::failed, epoch -> {
            // No epoch means a first master, unless the tree has vanished from under an earlier one.
            boolean nobodyAtWork = epoch == null ? !sawElection : layout.isReleased(epoch);
            sawElection = true;
            OptionalInt version = epoch == null
                    ? OptionalInt.empty()
                    : OptionalInt.of(epoch.stat().getVersion());
            claim(place, version, nobodyAtWork ? 0 : settings.takeoverDelay(), since);
        });
    }

    private void claim(Place place, OptionalInt epochVersion, long delay, long since) {
        Claim claim = new Claim(place.session(), layout, place.nomination(), this);
        enter(new Claiming(place, claim, delay, since));
        claim.send(epochVersion);
    }

    @Override
    public void beaten() {
        Place place = ((Claiming) state).place();
        enter(new Bidding(place));
        lookAtMaster(place);
    }

    private void lookAtMaster(Place place) {
        boolean watch = place.isAtFront();
        place.session().read(scope, new Request.GetData(layout.master(), watch), this::failed, master -> {
            if (master == null) {
                bid(place);
            } else {
                layout.checkEphemeral(master);
                standBy(place, watch);
            }
        });
    }

    private void standBy(Place place, boolean watching) {
        enter(new Standby(place));
        if (watching) {
            StepDownWatch stepDown = new StepDownWatch(scope, place.session(), layout);
            scope.hold(place.session().watch(layout.master(), WatchKind.DATA, event -> {
                OptionalInt released = stepDown.releasedVersion(event);
                if (event.getType() != EventType.NodeDeleted) {
                    lookAtMaster(place);
                } else if (released.isPresent()) {
                    claim(place, released, 0, core.loop().now());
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
        Claiming winner = (Claiming) state;
        enter(new TakingOver(winner.place(), winner.claim()));
        after(winner.delay(), () -> lead(winner));
    }

    private void lead(Claiming winner) {
        Lease lease = winner.place().session().lease();
        if (!lease.canGrant()) {
            scope.hold(lease.whenGrantable(() -> lead(winner)));
            return;
        }
        Claim claim = winner.claim();
        LeasedGrant term = LeasedGrant.begin(
                winner.place().session(),
                "The term as master of " + layout.path(),
                claim.token(),
                claim.guards(),
                this::termEnded);
        Grant usersView = status.termBegan(term, winner.since());
        enter(new Leading(winner.place(), claim, term));
        duties.begin(term, usersView);
    }

    /** The only way out of {@link Leading}. */
    private void termEnded(EndReason reason) {
        Leading last = (Leading) state;
        status.termEnded(reason);
        duties.end(reason);
        // A manager that is closing ends its grants first, while the session still stands.
        boolean managerClosing =
                reason == EndReason.SESSION_ENDED && !last.place().session().hasEnded();
        if (reason == EndReason.RELEASED || managerClosing) {
            long rest = Math.max(settings.rejoinDelay(), HEAD_START);
            enter(new SteppingDown());
            scope.after(duties.finished(), () -> {
                last.claim().stepDownCleanly(last.place().path());
                clear(last.place(), last.claim(), rest);
            });
            if (state instanceof SteppingDown) {
                holdOffice(last, core.loop().now() + settings.stepDownTimeout(), rest);
            }
        } else {
            clear(last.place(), last.claim(), settings.rejoinDelay());
        }
    }

    private void holdOffice(Leading last, long until, long rest) {
        long left = Math.min(
                until - core.loop().now(), last.place().session().lease().nanosLeft());
        if (left > 0) {
            after(left, () -> holdOffice(last, until, rest));
        } else {
            clear(last.place(), last.claim(), rest);
        }
    }

    @Override
    public void damaged() {
        withdraw(EndReason.NODE_DELETED, settings.rejoinDelay());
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
        withdraw(EndReason.RELEASED, Backoff.REPAIR.nanosAfter(++failures, core.random()));
    }

    @Override
    public void stuck(BatonException why) {
        status.failed(why);
    }

    /** Ends the present attempt, unless it is ending already. */
    private void withdraw(EndReason reason, long rest) {
        if (state instanceof Leading leading) {
            leading.term().end(reason);
        } else if (state instanceof TakingOver winner) {
            clear(winner.place(), winner.claim(), rest);
        } else if (state instanceof Claiming claiming) {
            clear(claiming.place(), claiming.claim(), rest);
        } else if (state instanceof Placed placed) {
            clear(placed.place(), null, rest);
        }
    }

    private void clear(Place place, @Nullable Claim claim, long rest) {
        enter(new Clearing());
        CompletableFuture<?> claimGone = claim == null ? CompletableFuture.completedFuture(true) : claim.giveUp();
        scope.after(claimGone, () -> scope.after(place.leave(), () -> rest(rest)));
    }

    private void rest(long nanos) {
        if (leaving) {
            sessionEvents.close();
            enter(new Closed());
            closed.complete(null);
            return;
        }
        enter(new Resting());
        scope.after(duties.finished(), () -> {
            int failedTerms = duties.failedTerms();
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
