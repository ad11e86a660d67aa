package dev.baton.schedules.internal;

import dev.baton.session.internal.wire.Op;
import java.util.List;

/** What a member is to do next, if nothing changes before it is due. Times are the ensemble's. */
sealed interface Step {
    /** Nothing, until something changes. */
    record Wait() implements Step {}

    /** Stores a timetable, or makes a missing node, at once. */
    record Store(List<Op> ops) implements Step {}

    /** A step that any member could take, so that they take turns. */
    sealed interface Shared extends Step {
        long dueAt();

        /** From then on, another step would be right. */
        long validUntil();

        /** The record that it was planned from. */
        Stored<Progress> from();

        /** How many slots it passes over. */
        int missed();
    }

    /** Records that the running attempt's member has gone. */
    record NoteLoss(Stored<Progress> from) implements Shared {
        @Override
        public long dueAt() {
            return -Slots.NEVER;
        }

        @Override
        public long validUntil() {
            return Slots.NEVER;
        }

        @Override
        public int missed() {
            return 0;
        }
    }

    /** Records missed slots, when no run is coming soon that would. */
    record PassOver(Stored<Progress> from, Progress.Position to, int missed, long dueAt, long validUntil)
            implements Shared {}

    /**
     * Claims a slot and runs it.
     *
     * @param startBy the time after which the task must not begin
     */
    record Start(
            Stored<Progress> from,
            Progress.Position to,
            int missed,
            Try next,
            long dueAt,
            long validUntil,
            long startBy)
            implements Shared {}

    /** Which attempt at which slot. */
    record Try(long slot, boolean triggered, int number) {}
}
