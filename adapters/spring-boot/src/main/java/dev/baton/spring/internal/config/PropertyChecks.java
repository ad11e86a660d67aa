package dev.baton.spring.internal.config;

import dev.baton.session.InvalidInputException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.internal.runtime.Text;
import dev.baton.session.internal.wire.Paths;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Hands properties to Baton's builders, and names the property when one refuses. It never adds the value. */
public final class PropertyChecks {
    private PropertyChecks() {}

    public static <T> T named(String property, Supplier<T> use) {
        try {
            return use.get();
        } catch (InvalidInputException | LimitExceededException e) {
            // Without the cause: Boot reports the deepest one, which would not name the property.
            throw new InvalidInputException(property + ": " + e.getMessage());
        }
    }

    /** Does nothing for a value that is unset. */
    public static <T> void apply(String property, @Nullable T value, Consumer<T> setter) {
        if (value != null) {
            named(property, () -> {
                setter.accept(value);
                return value;
            });
        }
    }

    /** Null for text that is blank, as an empty environment variable is. */
    public static @Nullable String stripped(@Nullable String text) {
        return text == null || text.isBlank() ? null : text.strip();
    }

    public static String path(String property, String path) {
        return named(property, () -> Paths.checked(path.strip().replaceFirst("(?<=.)/$", "")));
    }

    /** The name of a lock, an election, a queue, a schedule or a group, which is its node below a parent. */
    public static String nodeName(String name) {
        if (name.isEmpty() || name.contains("/")) {
            throw new InvalidInputException(Text.quote(name) + " must be one node name, without a slash");
        }
        Paths.checked("/" + name);
        return name;
    }
}
