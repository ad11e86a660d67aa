package dev.baton.session.internal.runtime;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether users' code has called {@link System#exit}. That call never returns and waits for the shutdown hooks, so
 * a hook that closes a recipe must not wait for that code.
 */
public final class SystemExit {
    private SystemExit() {}

    /** Takes the thread's stack, so it is too slow for a hot path. */
    public static boolean isCalledBy(@Nullable Thread thread) {
        return thread != null
                && Arrays.stream(thread.getStackTrace())
                        .anyMatch(frame -> frame.getClassName().equals(Runtime.class.getName())
                                && frame.getMethodName().equals("exit"));
    }
}
