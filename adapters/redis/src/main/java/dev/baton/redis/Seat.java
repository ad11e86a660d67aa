package dev.baton.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.baton.queues.internal.Item;
import dev.baton.queues.internal.Job;
import dev.baton.queues.internal.Settings;
import dev.baton.session.EndReason;
import dev.baton.session.GrantLostException;
import dev.baton.session.IncompatibleException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Loop;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One consumer's place at one partition, where Redis knows it as a worker. All that it does is to visit, one numbered turn
 * at a time: a visit renews the lease, stores outcomes and claims entries, and is sent again until it is answered. Redis
 * takes only the next turn of a worker that it still knows, which refuses a stale acknowledgement. A seat that has lost
 * its claims starts again under a new name. Used on the loop.
 */
final class Seat {
    static final int LARGEST_CLAIM = 1_000;

    private static final int OUTCOMES_PER_VISIT = 2_000;
    private static final int OUTCOME_BYTES_PER_VISIT = 1 << 20;
    private static final int VISITS_PER_TIMEOUT = 5;
    private static final int FIRST_ENTRY = 5;

    private static final class Visit {
        final List<Claim.Outcome> outcomes;
        final List<Object> arguments;
        final int want;
        final boolean mayAdopt;
        int setbacks;

        Visit(List<Claim.Outcome> outcomes, List<Object> arguments, int want, boolean mayAdopt) {
            this.outcomes = outcomes;
            this.arguments = arguments;
            this.want = want;
            this.mayAdopt = mayAdopt;
        }
    }

    private final Backend backend;
    private final Loop loop;
    private final RedisFeed feed;
    private final Partition partition;
    private final Settings settings;
    private final long timeoutNanos;
    private final Deque<Claim.Outcome> owed = new ArrayDeque<>();

    private String name;
    private long turn;
    private Tenure tenure;
    private @Nullable Visit visit;
    /** Claims whose outcome is not stored yet. */
    private int held;
    /** Those of them that have no outcome yet. */
    private int open;

    private boolean holdsOrphan;
    /** It has been rung, or its time to look has come. */
    private boolean due = true;

    private boolean entriesLeft;
    private boolean orphansLeft;
    private long nextLook;
    private long alarmAt;
    private @Nullable Subscription alarm;

    Seat(Backend backend, RedisFeed feed, Partition partition, Settings settings) {
        this.backend = backend;
        this.loop = backend.host().loop();
        this.feed = feed;
        this.partition = partition;
        this.settings = settings;
        this.timeoutNanos = backend.claimTimeout().toNanos();
        this.tenure = new Tenure(loop, loop.now());
        this.name = backend.bell().register(this::wake);
    }

    private void wake() {
        due = true;
        feed.demandChanged();
    }

    int open() {
        return open;
    }

    /** What the visit under way may bring. One that is held up counts for nothing, so that other partitions go on. */
    int expected() {
        return visit == null || visit.setbacks > 0 ? 0 : visit.want;
    }

    boolean mayHoldOrphan() {
        return holdsOrphan || (visit != null && visit.setbacks == 0 && visit.mayAdopt);
    }

    boolean isAway() {
        return visit != null;
    }

    boolean hasOrphans() {
        return orphansLeft;
    }

    boolean owes() {
        return !owed.isEmpty();
    }

    boolean hasErrand() {
        return due || owes();
    }

    /** Whether asking for entries may bring any. */
    boolean isPromising(boolean mayAdopt) {
        return !(settings.isOrdered() && open > 0) && (hasErrand() || entriesLeft || (orphansLeft && mayAdopt));
    }

    void owe(Claim.Outcome outcome) {
        if (!outcome.claim().tenure.isValid()) {
            outcome.done().accept(lost(EndReason.LEASE_LAPSED));
        } else {
            open--;
            holdsOrphan &= !outcome.claim().orphan;
            owed.add(outcome);
        }
        feed.demandChanged();
    }

    void visit(int want, boolean mayAdopt) {
        List<Claim.Outcome> outcomes = new ArrayList<>();
        List<Object> acks = new ArrayList<>();
        List<Object> others = new ArrayList<>();
        for (int bytes = 0; owes() && outcomes.size() < OUTCOMES_PER_VISIT && bytes < OUTCOME_BYTES_PER_VISIT; ) {
            Claim.Outcome outcome = owed.remove();
            outcomes.add(outcome);
            bytes += outcome.bytes();
            if (outcome.details().isEmpty()) {
                acks.add(outcome.claim().entryId);
            } else {
                others.addAll(outcome.details());
            }
        }
        List<Object> arguments = new ArrayList<>(
                List.of(name, ++turn, backend.claimTimeout().toMillis(), want, mayAdopt ? 1 : 0, acks.size()));
        arguments.addAll(acks);
        arguments.addAll(others);
        due = false;
        visit = new Visit(outcomes, arguments, want, mayAdopt);
        send(visit);
    }

    private void send(Visit sent) {
        long sentAt = loop.now();
        Futures.onDone(
                partition.run(Script.VISIT, sent.arguments),
                reply -> ifCurrent(sent, () -> answered(sent, sentAt, reply)),
                error -> ifCurrent(sent, () -> {
                    if (error instanceof Setback) {
                        backend.gateway().afterPause(++sent.setbacks, () -> ifCurrent(sent, () -> send(sent)));
                    } else {
                        lose(EndReason.SESSION_ENDED);
                        feed.abort(Errors.fatal(error));
                    }
                }));
    }

    private void ifCurrent(Visit sent, Runnable step) {
        if (sent.equals(visit)) {
            step.run();
            feed.demandChanged();
        }
    }

    private void answered(Visit sent, long sentAt, Reply reply) {
        if (reply.isEmpty()) {
            // With the tenure still valid this is no repeat of a turn that was taken: the outcomes were refused.
            if (tenure.isValid()) {
                visit = null;
                sent.outcomes.forEach(outcome -> outcome.done().accept(lost(EndReason.SESSION_ENDED)));
            }
            lose(EndReason.SESSION_ENDED);
            return;
        }
        visit = null;
        held -= sent.outcomes.size();
        sent.outcomes.forEach(outcome -> outcome.done().accept(null));
        // Redis counts from when the script ran, which is later. The twentieth allows for the clocks' rates.
        long until = sentAt + timeoutNanos - timeoutNanos / 20;
        if (held == 0) {
            tenure = new Tenure(loop, until);
        } else if (!tenure.extend(until)) {
            lose(EndReason.LEASE_LAPSED);
            return;
        }
        entriesLeft = reply.number(0) == 1;
        orphansLeft = reply.number(1) == 1;
        lookAt(Math.min(
                sentAt + timeoutNanos / VISITS_PER_TIMEOUT - loop.now(), MILLISECONDS.toNanos(reply.number(2))));
        accept(reply, (int) reply.number(3), (int) reply.number(4));
    }

    private void accept(Reply reply, int crashes, int attemptsInPlace) {
        List<Job> jobs = new ArrayList<>();
        for (int at = FIRST_ENTRY; at < reply.size(); at += 2) {
            held++;
            open++;
            holdsOrphan |= crashes > 0;
            byte[] id = reply.bytes(at);
            try {
                Item item = Records.item(partition.toString(), reply.bytes(at + 1));
                int used = Math.max(item.attempts(), attemptsInPlace) + crashes;
                // The first crash proves nothing against an item, since it was claimed among others.
                if (crashes > 1 && used >= settings.maxAttempts()) {
                    feed.intake.bury(
                            claim(id, item.withAttempts(used - 1), crashes),
                            "Its consumer died or lost its claim " + crashes + " times while holding it");
                } else {
                    jobs.add(claim(id, item.withAttempts(used), crashes));
                }
            } catch (IncompatibleException e) {
                claim(id, new Item("", null, 0, 0, id), crashes).release();
                feed.windDown(new IncompatibleException(e.getMessage() + ". Its id is " + new String(id, UTF_8), e));
            }
        }
        feed.offer(jobs, crashes > 0);
    }

    private Claim claim(byte[] id, Item item, int crashes) {
        return new Claim(this, tenure, settings, id, item, crashes > 0);
    }

    /** Keeps an earlier alarm, since most visits only put the next look off and a new timer for each would cost. */
    private void lookAt(long delayNanos) {
        nextLook = loop.now() + delayNanos;
        if (alarm != null && alarmAt - nextLook <= 0) {
            return;
        }
        stopAlarm();
        alarmAt = nextLook;
        alarm = loop.schedule(delayNanos, () -> {
            alarm = null;
            long left = nextLook - loop.now();
            if (left > 0) {
                lookAt(left);
            } else {
                wake();
            }
        });
    }

    private void stopAlarm() {
        if (alarm != null) {
            alarm.close();
            alarm = null;
        }
    }

    void checkTenure() {
        if (held > 0 && !tenure.isValid()) {
            lose(EndReason.LEASE_LAPSED);
        }
    }

    private void lose(EndReason reason) {
        dropClaims(reason);
        name = backend.bell().register(this::wake);
        turn = 0;
        due = true;
    }

    private void dropClaims(EndReason reason) {
        tenure.end();
        backend.bell().unregister(name);
        List<Claim.Outcome> unconfirmed = visit == null ? List.of() : visit.outcomes;
        visit = null;
        held = 0;
        open = 0;
        holdsOrphan = false;
        for (Claim.Outcome outcome : unconfirmed) {
            outcome.done()
                    .accept(new OutcomeUnknownException(
                            "An outcome was sent to " + partition + ", but its claim ended before the answer"));
        }
        while (owes()) {
            owed.remove().done().accept(lost(reason));
        }
    }

    private GrantLostException lost(EndReason reason) {
        return new GrantLostException(
                "The claim on an item of " + partition + " is lost, so it is delivered again", reason);
    }

    /** Whether leaving now would lose no outcome, and nothing that a visit is about to bring. */
    boolean isSquare() {
        return !owes() && (visit == null || (visit.setbacks > 0 && visit.outcomes.isEmpty()));
    }

    /** One try; after a failed one the lease runs out instead. What it still holds is delivered again. */
    CompletableFuture<?> leave() {
        stopAlarm();
        dropClaims(EndReason.SESSION_ENDED);
        return turn == 0 ? CompletableFuture.completedFuture(null) : partition.run(Script.LEAVE, List.of(name));
    }
}
