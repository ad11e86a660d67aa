package dev.baton.registry;

import dev.baton.session.InvalidInputException;
import dev.baton.session.internal.runtime.Text;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A service's stored settings at one revision, such as timeouts and retries. Baton keeps them and gives them no meaning.
 * Keys are looked up in any letter case. Immutable.
 */
public final class ServiceSettings {
    private static final Pattern DURATION = Pattern.compile("(\\d{1,9}) *(ms|s|m|h)");

    private final String serviceId;
    private final Map<String, String> values;
    private final long revision;

    ServiceSettings(String serviceId, Map<String, String> values, long revision) {
        this.serviceId = serviceId;
        this.values = values;
        this.revision = revision;
    }

    public String serviceId() {
        return serviceId;
    }

    /** What {@link RouteRegistry#compareAndSetSettings} compares: 0 while none are stored, and new after every write. */
    public long revision() {
        return revision;
    }

    /** Immutable. */
    public Map<String, String> values() {
        return values;
    }

    public Optional<String> get(String key) {
        return Optional.ofNullable(values.get(key));
    }

    /** A whole number. Any other value throws an {@link InvalidInputException}. */
    public Optional<Integer> getInt(String key) {
        try {
            return get(key).map(value -> Integer.valueOf(value.strip()));
        } catch (NumberFormatException e) {
            throw wrong(key, "a whole number");
        }
    }

    /** A time such as {@code 500ms}, {@code 30s}, {@code 2m} or {@code 1h}. Any other value throws an {@link InvalidInputException}. */
    public Optional<Duration> getDuration(String key) {
        return get(key).map(value -> {
            Matcher time = DURATION.matcher(value.strip().toLowerCase(Locale.ROOT));
            if (!time.matches()) {
                throw wrong(key, "a whole number with one of the units ms, s, m and h");
            }
            ChronoUnit unit = switch (time.group(2)) {
                case "ms" -> ChronoUnit.MILLIS;
                case "s" -> ChronoUnit.SECONDS;
                case "m" -> ChronoUnit.MINUTES;
                default -> ChronoUnit.HOURS;
            };
            return Duration.of(Long.parseLong(time.group(1)), unit);
        });
    }

    private InvalidInputException wrong(String key, String kind) {
        return new InvalidInputException("The setting " + Text.quote(key) + " of " + Text.quote(serviceId) + " must be "
                + kind + ", not " + Text.quote(get(key).orElse("")));
    }

    @Override
    public String toString() {
        return Text.printable(serviceId + " " + values) + " at revision " + revision;
    }
}
