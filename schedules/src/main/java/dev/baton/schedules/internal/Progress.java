package dev.baton.schedules.internal;

import dev.baton.schedules.Attempt.Outcome;
import dev.baton.session.internal.recipe.StoredFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * How far a schedule has got. Every change is a write by version. Times are epoch milliseconds, or {@link Slots#NEVER}.
 *
 * @param trigger the slot of the latest triggered run that has started, or 0
 * @param runner the node name of the member that made the latest attempt
 * @param retryAt when the latest attempt's slot is to be tried again
 * @param history newest first
 */
record Progress(
        Position position, long trigger, String runner, long retryAt, long lastSuccess, List<AttemptRecord> history) {
    static final int HISTORY = 20;

    private static final StoredFormat FORMAT = new StoredFormat("progress", 1);

    /**
     * The place in the timetable.
     *
     * @param passed every slot up to this time has been started or counted as missed. It never goes back past a slot whose task began
     * @param next the slot after that, for clients that lack the timetable
     * @param nextSince the {@link Orders#since} of the timetable that gave it
     * @param owedSince the first slot that was passed since the last success
     */
    record Position(long passed, long next, long nextSince, long missed, long owedSince) {}

    /** For a schedule that has missed nothing. */
    static Progress startingAt(long time, long next, Orders orders) {
        Position position = new Position(time, next, orders.since(), 0, Slots.NEVER);
        return new Progress(position, orders.trigger(), "", Slots.NEVER, Slots.NEVER, List.of());
    }

    static Progress parse(String path, byte[] data) {
        return Fields.parse(
                FORMAT,
                path,
                data,
                fields -> new Progress(
                        new Position(
                                fields.time("passed"),
                                fields.time("next"),
                                fields.time("nextSince"),
                                fields.number("missed"),
                                fields.time("owedSince")),
                        fields.time("trigger"),
                        fields.text("runner"),
                        fields.time("retryAt"),
                        fields.time("lastSuccess"),
                        fields.all("attempt").stream().map(AttemptRecord::parse).toList()));
    }

    byte[] toBytes() {
        Fields fields = new Fields()
                .withTime("passed", position.passed())
                .withTime("next", position.next())
                .withTime("nextSince", position.nextSince())
                .with("missed", position.missed())
                .withTime("owedSince", position.owedSince())
                .withTime("trigger", trigger)
                .with("runner", runner)
                .withTime("retryAt", retryAt)
                .withTime("lastSuccess", lastSuccess);
        history.forEach(attempt -> fields.with("attempt", attempt.toLine()));
        return fields.toBytes(FORMAT);
    }

    Optional<AttemptRecord> latest() {
        return history.stream().findFirst();
    }

    /** Whether an attempt has begun and its end is not recorded. Its member may be dead. */
    boolean isRunning() {
        return latest().filter(attempt -> attempt.outcome() == Outcome.RUNNING).isPresent();
    }

    boolean awaitsTrigger(Orders orders) {
        return orders.trigger() > trigger;
    }

    long nextSlot(Orders orders) {
        return position.nextSince() == orders.since() ? position.next() : orders.first();
    }

    Progress at(Position next) {
        return new Progress(next, trigger, runner, retryAt, lastSuccess, history);
    }

    Progress began(AttemptRecord attempt, String memberNode) {
        long taken = attempt.isTriggered() ? attempt.slotTime() : trigger;
        return new Progress(position, taken, memberNode, Slots.NEVER, lastSuccess, before(attempt, history));
    }

    /** Replaces the running attempt by its end. The backoff, in milliseconds, counts if the slot is not finished. */
    Progress ended(AttemptRecord attempt, long backoff) {
        List<AttemptRecord> updated = before(attempt, history.subList(1, history.size()));
        if (attempt.outcome() == Outcome.SUCCEEDED) {
            Position served = new Position(
                    position.passed(), position.next(), position.nextSince(), position.missed(), Slots.NEVER);
            return new Progress(served, trigger, runner, Slots.NEVER, attempt.end(), updated);
        }
        long retry = attempt.isFinal() ? Slots.NEVER : attempt.end() + backoff;
        return new Progress(position, trigger, runner, retry, lastSuccess, updated);
    }

    private static List<AttemptRecord> before(AttemptRecord newest, List<AttemptRecord> older) {
        return Stream.concat(Stream.of(newest), older.stream()).limit(HISTORY).toList();
    }
}
