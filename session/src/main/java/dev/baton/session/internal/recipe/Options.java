package dev.baton.session.internal.recipe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.baton.session.InvalidInputException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Text;
import dev.baton.session.internal.wire.Limits;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Checks the values that users give to a builder. */
public final class Options {
    private Options() {}

    /** One line of text for others to see, such as a "candidate's id", without the white space around it. */
    public static String line(String what, String text) {
        String stripped = requireNonNull(text, what).strip();
        if (stripped.isEmpty() || stripped.chars().anyMatch(Character::isISOControl)) {
            throw new InvalidInputException("The " + what + " " + Text.quote(text) + " must be one line of text");
        }
        return text(what, stripped, Limits.LABEL_BYTES);
    }

    public static String text(String what, String text, int mostBytes) {
        int bytes = requireNonNull(text, what).getBytes(UTF_8).length;
        if (bytes > mostBytes) {
            throw new LimitExceededException("The " + what + " takes " + bytes + " bytes; the limit is " + mostBytes);
        }
        return text;
    }

    /** The value of an option that an owner, such as "A candidate", may set only once. */
    public static <T> T once(String owner, String name, @Nullable T earlier, T value) {
        if (earlier != null) {
            throw new InvalidInputException(owner + " has one " + name + ", and it is set already");
        }
        return requireNonNull(value, name);
    }

    /** A time that may not be zero, in nanoseconds. */
    public static long positiveNanos(String name, Duration time) {
        if (requireNonNull(time, name).isNegative() || time.isZero()) {
            throw new InvalidInputException(name + " must be positive, but is " + Text.of(time));
        }
        return Deadline.nanos(time);
    }
}
