package dev.baton.session.internal.runtime;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A log for failures that can repeat. Each format may write ten lines at once, and one every ten seconds after that. The
 * next line says how many were left out. Formats are SLF4J's, and must be constants. Thread-safe, and never throws.
 */
public final class RateLimitedLog {
    private static final int LINES_AT_ONCE = 10;
    private static final long NANOS_PER_LINE = TimeUnit.SECONDS.toNanos(10);

    /** One level of a logger. */
    interface Level {
        void log(String format, @Nullable Object[] arguments);
    }

    private static final class Allowance {
        /** When all the lines written so far will have been earned back. */
        long fullAt;

        long leftOut;

        Allowance(long now) {
            fullAt = now;
        }
    }

    private final Logger logger;
    private final LongSupplier clock;
    private final Map<String, Allowance> allowances = new HashMap<>();

    /** The clock gives monotonic nanoseconds. */
    public RateLimitedLog(Class<?> source, LongSupplier clock) {
        this.logger = LoggerFactory.getLogger(source);
        this.clock = clock;
    }

    /** For the end of a failure. */
    public void info(String format, @Nullable Object... arguments) {
        write(logger::info, format, arguments);
    }

    /** For a failure that Baton gets past by itself. */
    public void warn(String format, @Nullable Object... arguments) {
        write(logger::warn, format, arguments);
    }

    /** For a failure that someone has to mend. */
    public void error(String format, @Nullable Object... arguments) {
        write(logger::error, format, arguments);
    }

    void write(Level level, String format, @Nullable Object... arguments) {
        String note = admit(format);
        if (note == null) {
            return;
        }
        try {
            level.log(format + note, arguments);
        } catch (Throwable unprintable) {
            writeWithoutStack(level, format + note, arguments.clone());
        }
    }

    /** Null if the line must be left out, and otherwise what to add to it. */
    private synchronized @Nullable String admit(String format) {
        long now = clock.getAsLong();
        Allowance allowance = allowances.computeIfAbsent(format, first -> new Allowance(now));
        long owed = Math.max(0, allowance.fullAt - now);
        if (owed > (LINES_AT_ONCE - 1) * NANOS_PER_LINE) {
            allowance.leftOut++;
            return null;
        }
        allowance.fullAt = now + owed + NANOS_PER_LINE;
        long leftOut = allowance.leftOut;
        allowance.leftOut = 0;
        if (leftOut > 0) {
            return " [" + leftOut + " more like this were left out]";
        }
        return owed > (LINES_AT_ONCE - 2) * NANOS_PER_LINE ? " [more like this may be left out]" : "";
    }

    /** A user's exception can throw from {@code getMessage}, and the logger then throws too. */
    private static void writeWithoutStack(Level level, String format, @Nullable Object[] arguments) {
        int last = arguments.length - 1;
        if (last >= 0 && arguments[last] instanceof Throwable thrown) {
            arguments[last] = thrown.getClass().getName();
            try {
                level.log(format + ": {}, which cannot be printed", arguments);
            } catch (Throwable brokenLogger) {
                // There is nowhere left to say so.
            }
        }
    }
}
