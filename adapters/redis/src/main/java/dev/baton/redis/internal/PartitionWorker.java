package dev.baton.redis.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.baton.queues.internal.ClaimedItem;
import dev.baton.queues.internal.Item;
import dev.baton.queues.internal.PoisonPolicy;
import dev.baton.queues.internal.Settings;
import dev.baton.redis.internal.ClaimedEntry.Outcome;
import dev.baton.session.EndReason;
import dev.baton.session.GrantLostException;
import dev.baton.session.IncompatibleException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Retry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * One consumer's worker on one partition. All its work is done in visits. A visit is one call of {@code visit.lua}, which
 * renews the worker's lease, stores the outcomes that have gathered, and claims more entries.
 *
 * <p>The worker is {@link Idle} or {@link Visiting} until it has {@link Left}. A visit is sent again until it is answered.
 * A worker that loses its claims becomes idle under a new {@link Identity}.
 *
 * <p>Invariant: an outcome is stored at most once, and only while Redis still counts the entry as this worker's. Visits
 * are numbered, and Redis applies only the next visit of a worker that it still knows. Used on the loop.
 */
final class PartitionWorker {
    static final int LARGEST_CLAIM = 1_000;

    private static final int OUTCOMES_PER_VISIT = 2_000;
    private static final int OUTCOME_BYTES_PER_VISIT = 1 << 20;
    private static final int VISITS_PER_TIMEOUT = 5;
    /** Where the entries start in a visit's reply. */
    private static final int FIRST_ENTRY = 5;

    private sealed interface State {}

    /** No visit is under way. It has what the last answer said was left to claim. */
    private record Idle(boolean entriesLeft, boolean orphansLeft) implements State {
        boolean hasEntries(boolean mayAdopt) {
            return entriesLeft || (orphansLeft && mayAdopt);
        }
    }

    /** A visit waits for its answer, or to be sent again. Each has its own retry, so no two are equal. */
    private record Visiting(Idle before, List<Outcome> outcomes, int want, boolean mayAdopt, Retry retry)
            implements State {
        boolean isDelayed() {
            return retry.failures() > 0;
        }
    }

    private record Left() implements State {}

    /** A name by which Redis knows the worker, and all that is lost with that name. */
    private final class Identity {
        final String name = store.wakeUps.register(source.nameSuffix, PartitionWorker.this::wake);
        final Deque<Outcome> unsent = new ArrayDeque<>();
        WorkerLease lease = new WorkerLease(store.loop, store.loop.now());
        long visits;
        /** Claimed entries that have no outcome yet. */
        int unsettled;

        boolean holdsOrphan;
    }

    private final StoreContext store;
    private final RedisItemSource source;
    private final Partition partition;
    private final Alarm nextVisit;

    private State state = new Idle(false, false);
    private Identity identity;
    /** Whether a wake-up or the alarm has come since the last visit began. */
    private boolean woken = true;
    /** Whether a poller waits for a visit that asks for entries and has not begun yet. */
    private boolean mustLook;

    PartitionWorker(StoreContext store, RedisItemSource source, Partition partition) {
        this.store = store;
        this.source = source;
        this.partition = partition;
        this.nextVisit = new Alarm(store.loop, this::wake);
        this.identity = new Identity();
    }

    private void wake() {
        woken = true;
        source.demandChanged();
    }

    Settings settings() {
        return partition.settings();
    }

    void lookNow() {
        mustLook = true;
    }

    /** Whether it has asked for entries since {@link #lookNow}, or need not, and no more are to be had. */
    boolean hasLooked(boolean mayAdopt) {
        Idle last = state instanceof Visiting visit && visit.want() == 0
                ? visit.before()
                : state instanceof Idle idle ? idle : null;
        return holdsUpPartition() || (!mustLook && last != null && !last.hasEntries(mayAdopt));
    }

    private boolean holdsUpPartition() {
        return settings().isOrdered() && unsettled() > 0;
    }

    int unsettled() {
        return identity.unsettled;
    }

    /** How many entries the visit under way may bring. A delayed one counts as none, so that other partitions go on. */
    int expected() {
        return state instanceof Visiting visit && !visit.isDelayed() ? visit.want() : 0;
    }

    boolean mayHoldOrphan() {
        return identity.holdsOrphan || (state instanceof Visiting visit && !visit.isDelayed() && visit.mayAdopt());
    }

    boolean isVisiting() {
        return state instanceof Visiting;
    }

    boolean hasOrphans() {
        return state instanceof Idle idle && idle.orphansLeft();
    }

    boolean hasOutcomes() {
        return !identity.unsent.isEmpty();
    }

    boolean needsVisit() {
        return woken || hasOutcomes();
    }

    /** Whether asking for entries may bring any. An ordered partition gives out one at a time. */
    boolean mayHaveEntries(boolean mayAdopt) {
        return state instanceof Idle idle
                && !holdsUpPartition()
                && (needsVisit() || mustLook || idle.hasEntries(mayAdopt));
    }

    /** Keeps an entry's outcome for the next visit, or refuses it if the claim is lost. */
    void addOutcome(Outcome outcome) {
        if (outcome.entry().lease.isValid()) {
            identity.unsettled--;
            identity.holdsOrphan &= !outcome.entry().orphan;
            identity.unsent.add(outcome);
        } else {
            outcome.done().accept(lost(EndReason.LEASE_LAPSED));
        }
        source.demandChanged();
    }

    /** Only while idle. It asks for up to {@code want} entries, or for one orphan instead if it may adopt one. */
    void visit(int want, boolean mayAdopt) {
        List<Outcome> outcomes = new ArrayList<>();
        List<Object> acks = new ArrayList<>();
        List<Object> others = new ArrayList<>();
        int bytes = 0;
        while (hasOutcomes() && outcomes.size() < OUTCOMES_PER_VISIT && bytes < OUTCOME_BYTES_PER_VISIT) {
            Outcome outcome = identity.unsent.remove();
            outcomes.add(outcome);
            bytes += outcome.bytes();
            if (outcome.details().isEmpty()) {
                acks.add(outcome.entry().entryId);
            } else {
                others.addAll(outcome.details());
            }
        }
        List<Object> arguments = new ArrayList<>(List.of(
                identity.name, ++identity.visits, store.claimTimeout.toMillis(), want, mayAdopt ? 1 : 0, acks.size()));
        arguments.addAll(acks);
        arguments.addAll(others);
        Visiting visit = new Visiting((Idle) state, outcomes, want, mayAdopt, store.scripts.newRetry());
        woken = false;
        mustLook &= want == 0;
        state = visit;
        send(visit, arguments);
    }

    private void send(Visiting visit, List<Object> arguments) {
        long sentAt = store.loop.now();
        Futures.onDone(
                partition.run(Script.VISIT, arguments),
                reply -> ifCurrent(visit, () -> answered(visit, sentAt, reply)),
                error -> ifCurrent(visit, () -> {
                    if (error instanceof TransientFailure) {
                        store.scripts.retryLater(visit.retry(), () -> ifCurrent(visit, () -> send(visit, arguments)));
                    } else {
                        startAgain(EndReason.SESSION_ENDED);
                        source.abort(RedisErrors.fatal(error));
                    }
                }));
    }

    private void ifCurrent(Visiting visit, Runnable step) {
        if (visit.equals(state)) {
            step.run();
            source.demandChanged();
        }
    }

    private void answered(Visiting visit, long sentAt, ScriptReply reply) {
        if (reply.isEmpty()) {
            // Redis does not know this worker. Had the lease run out, an earlier try of this visit might have stored
            // the outcomes before Redis dropped the worker. While the lease is valid, they were certainly refused.
            if (identity.lease.isValid()) {
                state = visit.before();
                visit.outcomes().forEach(outcome -> outcome.done().accept(lost(EndReason.SESSION_ENDED)));
            }
            startAgain(EndReason.SESSION_ENDED);
            return;
        }
        state = visit.before();
        visit.outcomes().forEach(outcome -> outcome.done().accept(null));
        // Redis counts the lease from when the script ran, which is later. A twentieth is kept back for clock drift.
        long timeout = store.claimTimeout.toNanos();
        long until = sentAt + timeout - timeout / 20;
        if (!holdsClaims()) {
            identity.lease = new WorkerLease(store.loop, until);
        } else if (!identity.lease.extend(until)) {
            startAgain(EndReason.LEASE_LAPSED);
            return;
        }
        state = new Idle(reply.number(0) == 1, reply.number(1) == 1);
        long untilRenewal = sentAt + timeout / VISITS_PER_TIMEOUT - store.loop.now();
        nextVisit.setAfter(Math.min(untilRenewal, MILLISECONDS.toNanos(reply.number(2))));
        offerEntries(reply, (int) reply.number(3), (int) reply.number(4));
    }

    /** An ordered partition retries its first entry where it lies, and so counts those attempts outside the record. */
    private void offerEntries(ScriptReply reply, int crashes, int attemptsInPlace) {
        List<ClaimedItem> items = new ArrayList<>();
        for (int at = FIRST_ENTRY; at < reply.size(); at += 2) {
            identity.unsettled++;
            identity.holdsOrphan |= crashes > 0;
            byte[] id = reply.bytes(at);
            try {
                Item item = RedisRecords.read(partition.toString(), reply.bytes(at + 1));
                int used = Math.max(item.attempts(), attemptsInPlace) + crashes;
                if (PoisonPolicy.isPoison(crashes, used, settings())) {
                    // Making a dead letter counts one attempt, which here is the last crash.
                    source.sink.deadLetter(
                            entry(id, item.withAttempts(used - 1), crashes),
                            "Its consumer died or lost its claim " + crashes + " times while holding it");
                } else {
                    items.add(entry(id, item.withAttempts(used), crashes));
                }
            } catch (IncompatibleException e) {
                entry(id, new Item("", null, 0, 0, id), crashes).release();
                source.windDown(new IncompatibleException(e.getMessage() + ". Its id is " + new String(id, UTF_8), e));
            }
        }
        source.offer(items, crashes > 0);
    }

    private ClaimedEntry entry(byte[] id, Item item, int crashes) {
        return new ClaimedEntry(this, identity.lease, id, item, crashes > 0);
    }

    /** Whether it has claimed any entry whose outcome is not known to be stored. */
    private boolean holdsClaims() {
        return unsettled() > 0
                || hasOutcomes()
                || (state instanceof Visiting visit && !visit.outcomes().isEmpty());
    }

    void checkLease() {
        if (!(state instanceof Left) && holdsClaims() && !identity.lease.isValid()) {
            startAgain(EndReason.LEASE_LAPSED);
        }
    }

    private void startAgain(EndReason reason) {
        dropClaims(reason);
        identity = new Identity();
        woken = true;
        mustLook = true;
    }

    private void dropClaims(EndReason reason) {
        identity.lease.end();
        store.wakeUps.unregister(identity.name);
        if (state instanceof Visiting visit) {
            state = visit.before();
            String message = "An outcome was sent to " + partition + ", but its claim ended before the answer";
            visit.outcomes().forEach(outcome -> outcome.done().accept(new OutcomeUnknownException(message)));
        }
        while (hasOutcomes()) {
            identity.unsent.remove().done().accept(lost(reason));
        }
    }

    private GrantLostException lost(EndReason reason) {
        return new GrantLostException(
                "The claim on an item of " + partition + " is lost, so it is delivered again", reason);
    }

    /** Whether leaving now would lose no outcome, and no entry that a visit is about to bring. */
    boolean canLeave() {
        return !hasOutcomes()
                && (!(state instanceof Visiting visit)
                        || (visit.isDelayed() && visit.outcomes().isEmpty()));
    }

    /** Tells Redis once; if that fails, the lease runs out instead. What the worker still holds is delivered again. */
    CompletableFuture<?> leave() {
        nextVisit.cancel();
        dropClaims(EndReason.SESSION_ENDED);
        state = new Left();
        return identity.visits == 0
                ? CompletableFuture.completedFuture(null)
                : partition.run(Script.LEAVE, List.of(identity.name));
    }
}
