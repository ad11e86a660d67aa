package dev.baton.schedules.internal;

import dev.baton.schedules.Attempt.Outcome;
import java.util.Comparator;

/**
 * The order in which members try a step, so that usually one tries and the rest only see that it is done. They form a ring by
 * the names of their nodes. After a success the same member goes first, since it is known to be alive; after anything else the
 * next one does, since the trouble may be that machine's.
 */
final class Turns {
    /** In milliseconds: longer than a claim usually takes, and what each dead member ahead adds to a slot's lateness. */
    static final long TURN = 250;

    private Turns() {}

    /** How many milliseconds this member leaves to others. */
    static long delay(Membership.View view, Progress progress, MemberSettings settings) {
        String own = view.ownName();
        String suffix = ScheduleNodes.memberSuffix(settings.record().timetable());
        boolean succeeded = progress.latest()
                .filter(last -> last.outcome() == Outcome.SUCCEEDED)
                .isPresent();
        Comparator<String> ring = Comparator.<String, Boolean>comparing(name -> {
                    int side = name.compareTo(progress.runner());
                    return side < 0 || (side == 0 && !succeeded);
                })
                .thenComparing(Comparator.naturalOrder());
        long ahead = view.members().stream()
                .filter(name -> name.endsWith(suffix) && ring.compare(name, own) < 0)
                .count();
        return Math.min(ahead * TURN, settings.maxLateness() / 2);
    }
}
