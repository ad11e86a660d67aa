package dev.baton.queues;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.baton.queues.internal.Intake;
import dev.baton.queues.internal.Job;
import dev.baton.queues.internal.Settings;
import dev.baton.session.BatonException;
import dev.baton.session.EndReason;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.client.Lease;
import dev.baton.session.internal.recipe.LeasedGrant;
import dev.baton.session.internal.runtime.Backoff;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.wire.Errors;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.WatchKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * The consumer's protocol, for as long as one ephemeral node lasts.
 *
 * <pre>
 * Joining -> Working -> Leaving -> Gone
 * </pre>
 *
 * <p>Its claims stand while that node does, and are valid while the lease is. It takes one step at a time, by turns:
 * storing its journal, and claiming. With nothing to claim it stands in the idle line, whose head alone watches the bell.
 * Leaving stores what is owed and then removes the node, after which the {@link Keeper} returns any claims that are left.
 */
final class Worker implements Claim.Listener, Core.Observer {
    private static final Backoff CONTENTION = new Backoff(Duration.ofMillis(1), Duration.ofMillis(50));
    private static final long SUSPECT_PAUSE_MILLIS = 250;

    private enum State {
        JOINING,
        WORKING,
        LEAVING,
        GONE
    }

    private final Tree tree;
    private final Core core;
    private final Settings settings;
    private final Intake intake;
    private final Receipt receipt;
    private final Journal journal;
    private final Scout scout;
    private final LinePlace idle;
    private final LinePlace keeper;
    private final List<Subscription> held = new ArrayList<>();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private State state = State.JOINING;
    private @Nullable LeasedGrant grant;
    private @Nullable BatonException failure;
    private Subscription nextLook = () -> {};
    private boolean busy;
    private boolean stepQueued;
    private boolean worthLooking = true;
    private boolean claimsNext;
    private int unstoredReleases;
    private int conflicts;
    private int openClaims;
    private boolean hasSuspect;

    Worker(Tree tree, Setup setup, Settings settings, Intake intake) {
        this.tree = tree;
        this.core = tree.core();
        this.settings = settings;
        this.intake = intake;
        Layout layout = tree.layout();
        receipt = new Receipt(tree, layout.workers());
        journal = new Journal(receipt);
        scout = new Scout(tree, settings, intake, receipt.id());
        idle = new LinePlace(tree, layout.idleLine(), this::watchBell, this::fail);
        keeper = new LinePlace(
                tree, layout.keeperLine(), () -> new Keeper(tree, setup, settings, this::fail).start(), this::fail);
    }

    /** Completes once its node is gone. It fails with an error that a new worker would meet again. */
    CompletableFuture<Void> start() {
        held.add(core.observe(this));
        Futures.onDone(receipt.standing(), this::begin);
        Futures.onDone(receipt.gone(), none -> gone(), error -> {
            failure = Tree.typed(error);
            gone();
        });
        return ended;
    }

    private void begin() {
        if (state != State.JOINING || receipt.gone().isDone()) {
            return;
        }
        Lease lease = tree.session().lease();
        if (!lease.canGrant()) {
            held.add(lease.whenGrantable(this::begin));
            return;
        }
        grant = LeasedGrant.begin(tree.session(), what(), 0, List.of(), reason -> leave());
        state = State.WORKING;
        keeper.join();
        step();
    }

    private String what() {
        return "The claim on an item of " + tree.layout().root();
    }

    /** Takes the next step once the current event is over, since that may be in the middle of a change. */
    void stepSoon() {
        if (!busy && !stepQueued) {
            stepQueued = true;
            core.loop().execute(() -> {
                stepQueued = false;
                step();
            });
        }
    }

    private void step() {
        if (busy || state == State.JOINING || state == State.GONE) {
            return;
        }
        boolean hungry = appetite().amount() > 0;
        boolean looks = hungry && worthLooking;
        if (!journal.isEmpty() && !(looks && claimsNext && unstoredReleases == 0)) {
            run(journal.flush().thenAccept(this::flushed));
        } else if (looks) {
            claimsNext = false;
            worthLooking = false;
            nextLook.close();
            run(scout.look(idle.isFirst(), this::appetite).thenCompose(this::claim));
        } else if (state == State.LEAVING) {
            receipt.remove();
        }
        if (!hungry) {
            // The next in line takes over the bell.
            idle.leave();
            worthLooking = true;
        }
    }

    private void run(CompletableFuture<?> step) {
        busy = true;
        Futures.onDone(step, value -> stepOver(), error -> {
            if (tree.session().hasEnded()) {
                abandon(EndReason.SESSION_ENDED);
            } else {
                fail(Tree.typed(error));
            }
            stepOver();
        });
    }

    private void stepOver() {
        busy = false;
        if (state == State.GONE) {
            finish();
        }
        stepSoon();
    }

    private void flushed(boolean nodeStands) {
        claimsNext = !journal.isBehind();
        if (!nodeStands) {
            abandon(lostReason());
        }
    }

    private Scout.Appetite appetite() {
        int wanted = state == State.WORKING ? intake.wanted() : 0;
        return new Scout.Appetite(
                settings.isOrdered() ? Math.min(wanted, intake.slots() - openClaims) : wanted, !hasSuspect);
    }

    private CompletableFuture<Boolean> claim(Scout.Plan plan) {
        if (plan.runs.isEmpty()) {
            foundNothing(plan);
            return Tree.done(true);
        }
        CompletableFuture<Receipt.Outcome> answered = new CompletableFuture<>();
        receipt.write(plan.ops, answered::complete);
        return answered.thenCompose(outcome -> {
            if (outcome instanceof Receipt.Applied) {
                conflicts = 0;
                worthLooking = true;
                return Tree.each(plan.runs, this::read).thenApply(read -> true);
            }
            if (!(outcome instanceof Receipt.Refused refused)) {
                abandon(lostReason());
            } else if (refused.isStale() && !(refused.op() instanceof Op.Create)) {
                nextLook = core.loop().schedule(CONTENTION.nanosAfter(++conflicts, core.random()), this::lookAgain);
            } else {
                throw refused.error();
            }
            return Tree.done(true);
        });
    }

    private CompletableFuture<Boolean> read(Run run) {
        Claim.Holder holder =
                new Claim.Holder(tree, settings, intake, journal, requireNonNull(grant), receipt.id(), this);
        List<String> paths = run.paths(tree.layout());
        return tree.nodes(paths).thenApply(nodes -> {
            Claim claim;
            try {
                claim = new Claim(holder, run, paths, nodes);
            } catch (BatonException newerFormat) {
                Claim.giveBackUnread(holder, run);
                fail(newerFormat);
                return true;
            }
            openClaims++;
            hasSuspect |= claim.isSuspect();
            // What it has given back since the look is older, so it must not start these first.
            claim.start(state == State.WORKING && (settings.isOrdered() || unstoredReleases == 0));
            return true;
        });
    }

    private void foundNothing(Scout.Plan plan) {
        if (appetite().amount() <= 0) {
            worthLooking = true;
            return;
        }
        long wait = plan.dueAt - core.loop().wallMillis();
        if (plan.leftSuspects) {
            // At the head of the line it would keep them from consumers that can take them.
            idle.leave();
            wait = Math.min(wait, SUSPECT_PAUSE_MILLIS);
        } else {
            idle.join();
        }
        if (plan.leftSuspects || plan.dueAt != Long.MAX_VALUE) {
            nextLook = core.loop().schedule(MILLISECONDS.toNanos(wait), this::lookAgain);
        }
    }

    private Subscription watchBell() {
        lookAgain();
        return tree.session().watch(tree.layout().bell(), WatchKind.DATA, event -> lookAgain());
    }

    private void lookAgain() {
        worthLooking = true;
        stepSoon();
    }

    void release(List<Job> jobs) {
        if (state != State.GONE) {
            Claim.release(jobs);
            unstoredReleases++;
            journal.add(new ArrayList<>(), error -> unstoredReleases--);
            stepSoon();
        }
    }

    /** Stores what it owes, and then removes its node. */
    void leave() {
        if (state == State.JOINING) {
            receipt.remove();
        }
        if (state == State.JOINING || state == State.WORKING) {
            state = State.LEAVING;
            standDown();
            stepSoon();
        }
    }

    private void standDown() {
        if (grant != null) {
            grant.release();
        }
        nextLook.close();
        idle.leave();
        keeper.leave();
        intake.releaseWaiting();
    }

    private void fail(BatonException error) {
        if (failure == null && state != State.GONE) {
            failure = error;
        }
        leave();
    }

    private EndReason lostReason() {
        return tree.session().hasEnded() ? EndReason.SESSION_ENDED : EndReason.NODE_DELETED;
    }

    /** Its node is gone, or no longer as it left it. */
    private void abandon(EndReason why) {
        if (grant != null) {
            grant.end(why);
        }
        leave();
        journal.abandon(Errors.lost(what(), why));
        receipt.remove();
    }

    private void gone() {
        state = State.GONE;
        if (grant != null) {
            grant.end(lostReason());
        }
        standDown();
        // A write under way still gets its answer, which tells "not stored" from "unknown".
        if (!busy) {
            finish();
        }
    }

    private void finish() {
        journal.abandon(Errors.lost(what(), lostReason()));
        held.forEach(Subscription::close);
        if (failure == null) {
            ended.complete(null);
        } else {
            ended.completeExceptionally(failure);
        }
    }

    @Override
    public CompletionStage<?> flush() {
        leave();
        return ended.exceptionally(error -> null);
    }

    @Override
    public void owes() {
        stepSoon();
    }

    @Override
    public void closed() {
        openClaims--;
    }

    @Override
    public void removed(Run run) {
        if (run.isSuspect()) {
            hasSuspect = false;
            lookAgain();
        }
        Futures.logFailure(Segments.removeIfFinished(tree, run.partition(), run.segment()));
    }
}
