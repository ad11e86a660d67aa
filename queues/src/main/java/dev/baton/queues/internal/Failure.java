package dev.baton.queues.internal;

import dev.baton.queues.DoNotRetryException;
import dev.baton.queues.RetryLaterException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Why an attempt did not succeed, and what users' code chose to have done about it.
 *
 * @param error one line for people
 * @param stack the top of the stack, or empty
 * @param delay the wait in place of the backoff
 */
record Failure(
        String error,
        String stack,
        Kind kind,
        @Nullable Duration delay,
        @Nullable Throwable thrown) {
    enum Kind {
        /** Uses an attempt, and the item is retried if it has another. */
        ORDINARY,
        /** Uses no attempt. */
        POSTPONED,
        /** The item becomes a dead letter. */
        FINAL
    }

    private static final int DEEPEST_CAUSE = 20;
    private static final int FRAMES = 6;
    private static final int ITEM_CHARS = 200;
    private static final int LETTER_CHARS = 2_000;

    static Failure of(String error, Kind kind) {
        return new Failure(error, "", kind, null, null);
    }

    /** The outermost of the two choices counts. This calls users' code, so it is not for the loop. */
    static Failure of(Throwable thrown) {
        List<Throwable> chain = new ArrayList<>();
        String error = thrown.getClass().getName();
        String stack = "";
        try {
            for (Throwable each = thrown; each != null && chain.size() < DEEPEST_CAUSE; each = each.getCause()) {
                chain.add(each);
            }
            Throwable root = chain.get(chain.size() - 1);
            stack = Arrays.stream(root.getStackTrace())
                    .limit(FRAMES)
                    .map(frame -> "\n\tat " + frame)
                    .collect(Collectors.joining());
            error = chain.stream().map(String::valueOf).collect(Collectors.joining("; caused by "));
        } catch (Throwable unprintable) {
            // Its class is all that is known.
        }
        for (Throwable each : chain) {
            if (each instanceof RetryLaterException later) {
                return new Failure(
                        error, stack, later.usesAttempt() ? Kind.ORDINARY : Kind.POSTPONED, later.delay(), thrown);
            } else if (each instanceof DoNotRetryException) {
                return new Failure(error, stack, Kind.FINAL, null, thrown);
            }
        }
        return new Failure(error, stack, Kind.ORDINARY, null, thrown);
    }

    /** What a codec threw. An {@link Error} is the process's trouble, and the item may be sound. */
    static Failure ofDecoding(Throwable thrown) {
        Failure failure = of(thrown);
        Kind kind = thrown instanceof Error ? Kind.ORDINARY : Kind.FINAL;
        return new Failure("Cannot decode the item: " + failure.error, failure.stack, kind, null, thrown);
    }

    /** What an item that is retried keeps. */
    String forItem() {
        return cut(error, ITEM_CHARS);
    }

    /** What a dead letter keeps. A long message leaves room for the stack. */
    String forDeadLetter() {
        String top = cut(stack, LETTER_CHARS / 2);
        return cut(error, LETTER_CHARS - top.length()) + top;
    }

    private static String cut(String text, int chars) {
        return text.substring(0, Math.min(text.length(), chars));
    }
}
