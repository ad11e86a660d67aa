package dev.baton.schedules.internal;

import com.cronutils.model.field.CronFieldName;
import dev.baton.session.internal.runtime.Text;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The six fields of a cron expression, in order, and what each accepts. */
enum CronField {
    SECOND(CronFieldName.SECOND, "0-59"),
    MINUTE(CronFieldName.MINUTE, "0-59"),
    HOUR(CronFieldName.HOUR, "0-23"),
    DAY_OF_MONTH(CronFieldName.DAY_OF_MONTH, "1-31, L, L-3, 15W or LW"),
    MONTH(CronFieldName.MONTH, "1-12 or JAN-DEC"),
    DAY_OF_WEEK(CronFieldName.DAY_OF_WEEK, "0-7, MON-SUN, 5L or 5#2");

    private static final List<String> DAYS = List.of("MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN");
    private static final Pattern DAY_NAME = Pattern.compile("(?<!\\d)(" + String.join("|", DAYS) + ")");
    private static final Pattern RANGE = Pattern.compile("(\\d+)-(\\d+)");

    private final CronFieldName libraryName;
    private final String values;

    CronField(CronFieldName libraryName, String values) {
        this.libraryName = libraryName;
        this.values = values;
    }

    /**
     * The field in a form that the library reads as Unix or Spring would, or empty if it is wrong. Each field is parsed
     * alone, since the library's errors do not say which it was.
     */
    Optional<String> forLibrary(String typed, boolean unix) {
        String text =
                Stream.of(typed.split(",", -1)).map(item -> respell(item, unix)).collect(Collectors.joining(","));
        try {
            String numeric = LocalTimes.parse(Map.of(this, text))
                    .retrieve(libraryName)
                    .getExpression()
                    .asString();
            return isSound(numeric) ? Optional.of(text) : Optional.empty();
        } catch (RuntimeException wrong) {
            return Optional.empty();
        }
    }

    private String respell(String item, boolean unix) {
        return switch (this) {
            case SECOND, MINUTE -> item.equals("*/60") ? "0" : item;
            case HOUR -> item.equals("*/24") ? "0" : item;
            case DAY_OF_MONTH -> item.equals("?") ? "*" : item;
            case MONTH -> item;
            // Unix counts steps from Sunday, and Spring from Monday. A range may start at 7, and step over the whole
            // week.
            case DAY_OF_WEEK ->
                DAY_NAME.matcher(item)
                        .replaceAll(name -> String.valueOf(DAYS.indexOf(name.group()) + 1))
                        .replaceFirst("^\\?$", "*")
                        .replaceFirst("^\\*/", unix ? "0/" : "1/")
                        .replaceFirst("^7-(?!7)", "0-")
                        .replaceFirst("^(7)/[1-7]$|^(\\d)-\\d/7$", "$1$2");
        };
    }

    /** Refuses what the library lets through: ranges that run backwards, and a day of week that names no day. */
    private boolean isSound(String numeric) {
        Matcher range = RANGE.matcher(numeric);
        while (range.find()) {
            if (Integer.parseInt(range.group(1)) > Integer.parseInt(range.group(2))) {
                return false;
            }
        }
        return this != DAY_OF_WEEK
                || Stream.of(numeric.split(",", -1)).noneMatch(item -> item.matches("L.*|.*W|.*#(?![1-5]$).*"));
    }

    /** A field that is left out matches anything. */
    String in(Map<CronField, String> fields) {
        return fields.getOrDefault(this, "*");
    }

    Map<CronField, String> replacedIn(Map<CronField, String> fields, String value) {
        Map<CronField, String> changed = new EnumMap<>(fields);
        changed.put(this, value);
        return changed;
    }

    String advice() {
        return "it takes " + values + ", in lists, rising ranges and steps, or *";
    }

    @Override
    public String toString() {
        return Text.tag(this).replace('_', ' ');
    }
}
