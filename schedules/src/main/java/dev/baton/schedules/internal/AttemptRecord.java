package dev.baton.schedules.internal;

import dev.baton.schedules.Attempt;
import dev.baton.schedules.Attempt.Outcome;
import dev.baton.session.internal.runtime.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One line of a schedule's history. Times are epoch milliseconds.
 *
 * @param mostAttempts as its member was built, so that "at most once" holds whoever records the member's death
 */
record AttemptRecord(
        long slotTime,
        boolean isTriggered,
        int number,
        int mostAttempts,
        String member,
        long start,
        long end,
        Outcome outcome,
        String problem)
        implements Attempt {
    /** Keeps the whole record small, since each member reads it twice for each slot. */
    private static final int LONGEST_TEXT = 200;

    private static final int COLUMNS = 9;

    static final String RUNNER_GONE = "Its member went away without recording an outcome";

    static AttemptRecord parse(String line) {
        String[] columns = line.split("\t", -1);
        if (columns.length < COLUMNS) {
            throw new IllegalArgumentException("an attempt is cut short");
        }
        return new AttemptRecord(
                Fields.parseTime(columns[0]),
                Boolean.parseBoolean(columns[1]),
                Integer.parseInt(columns[2]),
                Integer.parseInt(columns[3]),
                columns[4],
                Fields.parseTime(columns[5]),
                Fields.parseTime(columns[6]),
                Outcome.valueOf(columns[7].toUpperCase(Locale.ROOT)),
                columns[8]);
    }

    /** The text on one line without tabs, cut short. */
    static String storable(String text) {
        String line = Text.printable(
                text.substring(0, Math.min(text.length(), LONGEST_TEXT + 1)).replaceAll("\\s+", " "));
        if (line.length() <= LONGEST_TEXT && text.length() <= LONGEST_TEXT) {
            return line;
        }
        return Text.printable(line.substring(0, Math.min(line.length(), LONGEST_TEXT))) + "...";
    }

    /** Never on the loop: what an exception says of itself is the user's code, and may even throw. */
    static String describe(Throwable error) {
        try {
            return String.valueOf(error.toString());
        } catch (Throwable e) {
            return error.getClass().getName();
        }
    }

    String toLine() {
        return Stream.of(slotTime, isTriggered, number, mostAttempts, member, start, end, Text.tag(outcome), problem)
                .map(String::valueOf)
                .collect(Collectors.joining("\t"));
    }

    AttemptRecord ended(long time, Outcome how, String why) {
        return new AttemptRecord(
                slotTime, isTriggered, number, mostAttempts, member, start, Math.max(start, time), how, storable(why));
    }

    @Override
    public Instant slot() {
        return Instant.ofEpochMilli(slotTime);
    }

    @Override
    public Instant startedAt() {
        return Instant.ofEpochMilli(start);
    }

    @Override
    public Duration duration() {
        return Duration.ofMillis(end - start);
    }

    @Override
    public boolean isFinal() {
        return outcome == Outcome.SUCCEEDED || (outcome != Outcome.RUNNING && number >= mostAttempts);
    }

    @Override
    public Optional<String> error() {
        return Optional.of(problem).filter(text -> !text.isEmpty());
    }

    @Override
    public String toString() {
        return "Attempt " + number + " at " + slot() + " by " + Text.quote(member) + ": " + Text.tag(outcome);
    }
}
