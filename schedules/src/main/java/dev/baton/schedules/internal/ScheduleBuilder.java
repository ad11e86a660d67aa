package dev.baton.schedules.internal;

import static java.util.Objects.requireNonNull;

import dev.baton.schedules.Missed;
import dev.baton.schedules.Schedule;
import dev.baton.schedules.ScheduledTask;
import dev.baton.schedules.TestClock;
import dev.baton.schedules.Timetable;
import dev.baton.session.InvalidInputException;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.recipe.Names;
import dev.baton.session.internal.recipe.Options;
import dev.baton.session.internal.runtime.Backoff;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Text;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Collects and checks a member's options. */
public final class ScheduleBuilder implements Schedule.Builder {
    /** Even a slot that is on time starts a round trip late. */
    private static final Duration LEAST_LATENESS = Duration.ofMillis(100);

    private final Core core;
    private final ScheduleNodes nodes;
    private final Timetable timetable;
    private final MemberRecord record;
    private Missed missed = Missed.LATEST;
    private int maxAttempts = 3;
    private Backoff backoff = new Backoff(Duration.ofSeconds(1), Duration.ofMinutes(1));
    private long maxLateness = Slots.NEVER;
    private long timeLimit = Long.MAX_VALUE;
    private long closeTimeout = TimeUnit.SECONDS.toNanos(20);
    private SlotClock clock;

    public ScheduleBuilder(Core core, ScheduleNodes nodes, Timetable timetable) {
        this.core = core;
        this.nodes = nodes;
        this.timetable = requireNonNull(timetable, "timetable");
        this.record = new MemberRecord(
                AttemptRecord.storable(core.settings().clientName()),
                Options.line("timetable's id", Names.wellFormed("timetable's id", timetable.id())));
        this.clock = core.shared(EnsembleClock.class, () -> new EnsembleClock(core.loop()));
    }

    @Override
    public Schedule.Builder missed(Missed missed) {
        this.missed = requireNonNull(missed, "missed");
        return this;
    }

    @Override
    public Schedule.Builder maxAttempts(int attempts) {
        if (attempts < 1) {
            throw new InvalidInputException("maxAttempts must be at least 1, but is " + attempts);
        }
        maxAttempts = attempts;
        return this;
    }

    @Override
    public Schedule.Builder backoff(Duration first, Duration longest) {
        Deadline.checkedNanos("The first backoff", first);
        atLeast(first, "The longest backoff", longest);
        backoff = new Backoff(first, longest);
        return this;
    }

    @Override
    public Schedule.Builder timeLimit(Duration limit) {
        timeLimit = Options.positiveNanos("timeLimit", limit);
        return this;
    }

    @Override
    public Schedule.Builder maxLateness(Duration limit) {
        maxLateness = TimeUnit.NANOSECONDS.toMillis(atLeast(LEAST_LATENESS, "maxLateness", limit));
        return this;
    }

    @Override
    public Schedule.Builder closeTimeout(Duration timeout) {
        closeTimeout = Deadline.checkedNanos("closeTimeout", timeout);
        return this;
    }

    @Override
    public Schedule.Builder clock(TestClock clock) {
        if (!(requireNonNull(clock, "clock") instanceof SettableClock settable)) {
            throw new InvalidInputException("The clock must be one that TestClock.startingAt made");
        }
        this.clock = settable;
        return this;
    }

    @Override
    public Schedule start(ScheduledTask task) {
        requireNonNull(task, "task");
        core.checkOpen();
        core.admit(nodes.path());
        var settings = new MemberSettings(record, missed, maxAttempts, backoff, maxLateness, timeLimit, closeTimeout);
        return StartedSchedule.start(new Job(core, nodes, settings, clock, task), timetable);
    }

    /** The time in nanoseconds. */
    private static long atLeast(Duration least, String name, Duration time) {
        if (requireNonNull(time, name).compareTo(least) < 0) {
            throw new InvalidInputException(name + " must be at least " + Text.of(least) + ", but is " + Text.of(time));
        }
        return Deadline.nanos(time);
    }
}
