package dev.baton.schedules.internal;

import static java.util.Objects.requireNonNull;

import dev.baton.schedules.Timetable;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns a cron expression's local times into instants. Cron libraries skip or repeat a slot at summer time, so this is ours. */
public final class CronTimetable implements Timetable {
    private final CronExpression expression;
    private final ZoneRules rules;
    private final String id;

    private CronTimetable(CronExpression expression, ZoneId zone) {
        this.expression = expression;
        this.rules = zone.getRules();
        this.id = "cron " + expression + " " + (zone.normalized().equals(ZoneOffset.UTC) ? "UTC" : zone.getId());
    }

    public static Timetable of(String expression, ZoneId zone) {
        return new CronTimetable(
                CronExpression.parse(requireNonNull(expression, "expression")), requireNonNull(zone, "zone"));
    }

    @Override
    public Optional<Instant> next(Instant after) {
        return expression.isEveryHour() ? nextInElapsedTime(after) : nextOnTheWallClock(after);
    }

    /** Each local time counts once, at the first moment when the clock has reached it. */
    private Optional<Instant> nextOnTheWallClock(Instant after) {
        LocalDateTime reached = LocalDateTime.ofInstant(after, rules.getOffset(after));
        ZoneOffsetTransition overlap = rules.getTransition(reached);
        if (overlap != null && !after.isBefore(overlap.getInstant())) {
            // The clock has been set back, and was further on before.
            reached = overlap.getDateTimeBefore().minusSeconds(1);
        }
        return expression.next(reached).map(local -> {
            ZoneOffsetTransition change = rules.getTransition(local);
            return change != null && change.isGap() ? change.getInstant() : local.toInstant(rules.getOffset(local));
        });
    }

    /** Each moment counts at which the clock shows a matching time. Looks at one stretch of constant offset after another. */
    private Optional<Instant> nextInElapsedTime(Instant after) {
        Instant from = after;
        ZoneOffset offset = rules.getOffset(after);
        ZoneOffsetTransition change = rules.nextTransition(after);
        while (true) {
            Optional<LocalDateTime> local = expression.next(LocalDateTime.ofInstant(from, offset));
            if (local.isEmpty()) {
                return Optional.empty();
            }
            Instant slot = local.get().toInstant(offset);
            if (change == null || slot.isBefore(change.getInstant())) {
                return Optional.of(slot);
            }
            from = change.getInstant().minusSeconds(1);
            offset = change.getOffsetAfter();
            change = rules.nextTransition(change.getInstant());
        }
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof CronTimetable timetable && id.equals(timetable.id);
    }

    @Override
    public int hashCode() {
        return id.hashCode();
    }

    @Override
    public String toString() {
        return id;
    }
}
