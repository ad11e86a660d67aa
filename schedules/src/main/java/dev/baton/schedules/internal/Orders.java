package dev.baton.schedules.internal;

import dev.baton.session.internal.recipe.StoredFormat;

/**
 * What a schedule has been told to do. It is apart from {@link Progress} because a run's grant rests on that node's version,
 * and a pause or a new timetable must not end the run.
 *
 * @param timetable its id
 * @param since when the timetable was stored
 * @param first its first slot after that
 * @param storedBy the zxid at which the member that stored it first joined
 * @param trigger the slot of the latest triggered run, or 0
 */
record Orders(String timetable, long since, long first, long storedBy, boolean paused, long trigger) {
    static final StoredFormat FORMAT = new StoredFormat("schedule", 1);

    static Orders parse(String path, byte[] data) {
        return Fields.parse(
                FORMAT,
                path,
                data,
                fields -> new Orders(
                        fields.text("timetable"),
                        fields.time("since"),
                        fields.time("first"),
                        fields.number("storedBy"),
                        Boolean.parseBoolean(fields.text("paused")),
                        fields.time("trigger")));
    }

    byte[] toBytes() {
        return new Fields()
                .with("timetable", timetable)
                .withTime("since", since)
                .withTime("first", first)
                .with("storedBy", storedBy)
                .with("paused", paused)
                .withTime("trigger", trigger)
                .toBytes(FORMAT);
    }

    Orders withPaused(boolean paused) {
        return new Orders(timetable, since, first, storedBy, paused, trigger);
    }

    Orders withTrigger(long trigger) {
        return new Orders(timetable, since, first, storedBy, paused, trigger);
    }
}
