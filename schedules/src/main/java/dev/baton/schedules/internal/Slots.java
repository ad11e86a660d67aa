package dev.baton.schedules.internal;

import dev.baton.schedules.Timetable;
import java.time.Instant;
import java.util.Optional;

/** A timetable in epoch milliseconds, and the searches over it. It calls users' code, so never on the loop. */
record Slots(Timetable timetable) {
    /** Stands for "no such time" wherever a later time means less to do. Adding a delay to it cannot overflow. */
    static final long NEVER = Long.MAX_VALUE / 4;

    /** Counting is the only search whose cost grows with the number of slots. */
    static final int MOST_COUNTED = 1_000;

    /** The first slot after the given time, or {@link #NEVER}. */
    long after(long time) {
        if (time == NEVER) {
            return NEVER;
        }
        Instant after = Instant.ofEpochMilli(time);
        Instant slot = timetable.next(after).orElse(Instant.MAX);
        if (!slot.isAfter(after)) {
            throw new IllegalStateException("asked for the slot after " + after + ", it gave " + slot);
        }
        return slot.isBefore(Instant.ofEpochMilli(NEVER))
                ? slot.plusNanos(999_999).toEpochMilli()
                : NEVER;
    }

    /** The last slot up to the given time, by bisection from one that is. */
    long latest(long known, long time) {
        long slot = known;
        long limit = after(known) > time ? known : time;
        while (slot < limit) {
            long middle = slot + (limit - slot) / 2;
            long next = after(middle);
            if (next <= limit) {
                slot = next;
            } else {
                limit = middle;
            }
        }
        return slot;
    }

    /** The slots from the first up to but without the last, or {@link #MOST_COUNTED} if there are more. */
    int count(long first, long last) {
        int count = 0;
        for (long slot = first; slot < last && count < MOST_COUNTED; slot = after(slot)) {
            count++;
        }
        return count;
    }

    static Optional<Instant> instant(long time) {
        return time == NEVER ? Optional.empty() : Optional.of(Instant.ofEpochMilli(time));
    }
}
