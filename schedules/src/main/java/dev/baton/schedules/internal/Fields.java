package dev.baton.schedules.internal;

import dev.baton.session.IncompatibleException;
import dev.baton.session.internal.recipe.StoredFormat;
import dev.baton.session.internal.runtime.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The body of a schedule's record: one {@code key=value} on each line. A key may repeat, and unknown keys are ignored. */
final class Fields {
    private static final String NO_TIME = "-";

    private final Map<String, List<String>> values = new LinkedHashMap<>();

    /** Throws {@link IncompatibleException} for anything but a whole record of a known version. */
    static <T> T parse(StoredFormat format, String path, byte[] data, Function<Fields, T> reader) {
        Fields fields = new Fields();
        format.unwrapText(path, data).lines().forEach(line -> {
            int equals = line.indexOf('=');
            if (equals > 0) {
                fields.with(line.substring(0, equals), line.substring(equals + 1));
            }
        });
        try {
            return reader.apply(fields);
        } catch (IllegalArgumentException e) {
            throw new IncompatibleException(
                    path + " holds a damaged baton-" + format.kind() + " record: "
                            + Text.quote(String.valueOf(e.getMessage())),
                    e);
        }
    }

    /** The value must be on one line. */
    Fields with(String key, Object value) {
        values.computeIfAbsent(key, unused -> new ArrayList<>()).add(value.toString());
        return this;
    }

    Fields withTime(String key, long time) {
        return with(key, time == Slots.NEVER ? NO_TIME : time);
    }

    byte[] toBytes(StoredFormat format) {
        StringBuilder body = new StringBuilder();
        values.forEach((key, all) ->
                all.forEach(value -> body.append(key).append('=').append(value).append('\n')));
        return format.wrap(body.toString());
    }

    List<String> all(String key) {
        return values.getOrDefault(key, List.of());
    }

    String text(String key) {
        return all(key).stream().findFirst().orElseThrow(() -> new IllegalArgumentException(key + " is missing"));
    }

    long number(String key) {
        return Long.parseLong(text(key));
    }

    long time(String key) {
        return text(key).equals(NO_TIME) ? Slots.NEVER : parseTime(text(key));
    }

    static long parseTime(String text) {
        long time = Long.parseLong(text);
        if (time <= -Slots.NEVER || time >= Slots.NEVER) {
            throw new IllegalArgumentException(text + " is no time");
        }
        return time;
    }
}
