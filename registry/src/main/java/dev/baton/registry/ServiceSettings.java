package dev.baton.registry;

import dev.baton.session.InvalidInputException;
import dev.baton.session.internal.runtime.DurationParser;
import dev.baton.session.internal.runtime.Text;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/**
 * A service's stored settings at one revision, such as timeouts and retries. Baton keeps them and gives them no meaning.
 * Keys are looked up in any letter case. Immutable.
 */
public final class ServiceSettings {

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

    /** A time such as {@code 500ms}, {@code 1.5s}, {@code 2m} or {@code 1h30m}. Any other value throws an {@link InvalidInputException}. */
    public Optional<Duration> getDuration(String key) {
        try {
            return get(key).map(DurationParser::parse);
        } catch (InvalidInputException e) {
            throw wrong(key, "a number with a unit, such as 500ms, 30s, 2m or 1h");
        }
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
