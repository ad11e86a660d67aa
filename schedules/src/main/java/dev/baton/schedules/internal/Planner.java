package dev.baton.schedules.internal;

import dev.baton.schedules.Missed;
import dev.baton.schedules.Timetable;
import dev.baton.schedules.internal.Step.Try;
import dev.baton.session.internal.wire.Op;
import java.util.ArrayList;
import java.util.List;
import org.apache.zookeeper.CreateMode;
import org.jspecify.annotations.Nullable;

/**
 * Chooses a member's next step from what it has read. It is a pure function, so all of a schedule's rules about timetables,
 * retries, triggers, pauses and missed slots are here. It calls the user's timetable, so it never runs on the loop.
 */
final class Planner {
    /** A slot that is passed over is recorded this late, so that a member that saw it on time can still run it. */
    private static final long PASS_OVER_DELAY = 3_000;

    /** Missed slots get no write of their own if a run that will count them is due within this many milliseconds. */
    private static final long SOON = 10_000;

    /**
     * What a member knows. The records are null where their nodes are missing.
     *
     * @param members the names of their nodes
     * @param joinedAt the zxid at which this member first joined
     * @param runnerAlive whether the {@code running} node exists
     * @param readySince since when this member has been connected, with its timetable stored and not paused
     */
    record Situation(
            @Nullable Stored<Orders> orders,
            @Nullable Stored<Progress> progress,
            List<String> members,
            long joinedAt,
            boolean runnerAlive,
            long readySince,
            long now) {}

    private final ScheduleNodes nodes;
    private final MemberSettings settings;
    private final Slots slots;

    Planner(ScheduleNodes nodes, MemberSettings settings, Timetable timetable) {
        this.nodes = nodes;
        this.settings = settings;
        this.slots = new Slots(timetable);
    }

    Step plan(Situation seen) {
        Stored<Orders> orders = seen.orders();
        Stored<Progress> progress = seen.progress();
        if (orders == null || mustReplace(orders.value(), seen)) {
            return storeTimetable(seen);
        }
        if (!isOurs(orders.value())) {
            return new Step.Wait();
        }
        if (progress == null) {
            // A new record counts its versions from 0 again, so only new orders can fail a claim that was planned on
            // the old one.
            Op rewrite = Op.setData(nodes.orders(), orders.value().toBytes(), orders.version());
            return new Step.Store(List.of(rewrite, createProgress(orders.value(), seen.now())));
        }
        if (seen.runnerAlive()) {
            return new Step.Wait();
        }
        return progress.value().isRunning() ? new Step.NoteLoss(progress) : nextRun(orders.value(), progress, seen);
    }

    private boolean isOurs(Orders orders) {
        return orders.timetable().equals(settings.record().timetable());
    }

    /** The later start wins, so old and new members never take turns at storing theirs. */
    private boolean mustReplace(Orders orders, Situation seen) {
        if (isOurs(orders)) {
            return false;
        }
        String stored = ScheduleNodes.memberSuffix(orders.timetable());
        return seen.joinedAt() > orders.storedBy() || seen.members().stream().noneMatch(name -> name.endsWith(stored));
    }

    private Step storeTimetable(Situation seen) {
        Stored<Orders> old = seen.orders();
        Stored<Progress> progress = seen.progress();
        long passed = progress == null
                ? seen.now()
                : Math.max(seen.now(), progress.value().position().passed());
        Orders fresh =
                new Orders(settings.record().timetable(), seen.now(), slots.after(passed), seen.joinedAt(), false, 0);
        List<Op> ops = new ArrayList<>();
        if (old == null) {
            ops.add(Op.create(nodes.orders(), fresh.toBytes(), CreateMode.PERSISTENT));
        } else {
            fresh = fresh.withPaused(old.value().paused())
                    .withTrigger(old.value().trigger());
            ops.add(Op.setData(nodes.orders(), fresh.toBytes(), old.version()));
        }
        if (progress == null) {
            ops.add(createProgress(fresh, seen.now()));
        }
        return new Step.Store(ops);
    }

    /** From now, and not from when the timetable was stored: if the node was deleted by hand, earlier slots have run. */
    private Op createProgress(Orders orders, long now) {
        byte[] record = Progress.startingAt(now, slots.after(now), orders).toBytes();
        return Op.create(nodes.progress(), record, CreateMode.PERSISTENT);
    }

    private Step nextRun(Orders orders, Stored<Progress> stored, Situation seen) {
        Progress progress = stored.value();
        boolean triggered = progress.awaitsTrigger(orders);
        AttemptRecord latest = progress.latest().orElse(null);
        if (latest != null && progress.retryAt() != Slots.NEVER) {
            if (orders.paused() && !triggered && !latest.isTriggered()) {
                return new Step.Wait();
            }
            Try retry = new Try(latest.slotTime(), latest.isTriggered(), latest.number() + 1);
            long dueAt = retry.triggered() ? progress.retryAt() : Math.max(progress.retryAt(), retry.slot());
            return offTimetable(stored, retry, dueAt);
        }
        Step slot = orders.paused() ? new Step.Wait() : nextSlot(orders, stored, seen);
        boolean slotFirst = slot instanceof Step.Start start && start.dueAt() <= Math.min(seen.now(), orders.trigger());
        return triggered && !slotFirst ? offTimetable(stored, new Try(orders.trigger(), true, 1), -Slots.NEVER) : slot;
    }

    private static Step offTimetable(Stored<Progress> stored, Try next, long dueAt) {
        return new Step.Start(stored, stored.value().position(), 0, next, dueAt, Slots.NEVER, Slots.NEVER);
    }

    private Step nextSlot(Orders orders, Stored<Progress> stored, Situation seen) {
        Progress.Position at = stored.value().position();
        long now = seen.now();
        long pending = slots.after(Math.max(at.passed(), orders.since()));
        long earliest = earliestToRun(stored.value(), seen);
        long first = pending >= earliest ? pending : slots.after(earliest - 1);
        long slot = settings.missed() == Missed.ALL || first > now ? first : slots.latest(first, now);
        int missed = slots.count(pending, slot);
        long owedSince = Math.min(at.owedSince(), pending);
        if (missed > 0 && first - now > SOON) {
            var to = new Progress.Position(earliest - 1, first, orders.since(), at.missed() + missed, owedSince);
            return new Step.PassOver(stored, to, missed, pending + PASS_OVER_DELAY, first);
        }
        if (first == Slots.NEVER) {
            return new Step.Wait();
        }
        long following = slots.after(slot);
        long startBy = slot + settings.maxLateness();
        long validUntil = settings.missed() == Missed.ALL ? startBy : Math.min(startBy, following);
        var to = new Progress.Position(slot, following, orders.since(), at.missed() + missed, owedSince);
        // Due from the first slot, or a member whose turn is longer than the interval would never get to the latest.
        return new Step.Start(stored, to, missed, new Try(slot, false, 1), first, validUntil, startBy);
    }

    /** Slots before this are passed over whatever comes after them. */
    private long earliestToRun(Progress progress, Situation seen) {
        long earliest = seen.now() - settings.maxLateness();
        if (settings.missed() == Missed.SKIP) {
            long lastEnd = progress.latest().map(AttemptRecord::end).orElse(earliest);
            earliest = Math.max(earliest, Math.min(seen.now(), Math.max(lastEnd, seen.readySince())));
        }
        return earliest;
    }
}
