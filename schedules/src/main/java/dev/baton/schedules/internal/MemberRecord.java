package dev.baton.schedules.internal;

import dev.baton.schedules.ScheduleStatus;
import dev.baton.session.internal.recipe.StoredFormat;

/** The record in a member's node. */
record MemberRecord(String clientName, String timetable) implements ScheduleStatus.Member {
    static final StoredFormat FORMAT = new StoredFormat("schedule-member", 1);

    static MemberRecord parse(String path, byte[] data) {
        return Fields.parse(
                FORMAT, path, data, fields -> new MemberRecord(fields.text("name"), fields.text("timetable")));
    }

    byte[] toBytes() {
        return new Fields()
                .with("name", clientName)
                .with("timetable", timetable)
                .toBytes(FORMAT);
    }
}
