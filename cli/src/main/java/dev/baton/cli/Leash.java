package dev.baton.cli;

import dev.baton.session.SessionManager;
import java.time.Duration;
import java.util.OptionalInt;
import java.util.function.Supplier;

/**
 * Ties a user's command to a lease, so that it is gone when that lapses. A healthy lease has over half the session
 * timeout left, and a blip that the session survives leaves a quarter, so neither stops the command.
 */
final class Leash {
    private final Supplier<Duration> timeLeft;
    private final Duration terminateAt;
    private final Duration killAt;

    Leash(SessionManager session, Supplier<Duration> timeLeft) {
        Duration granted =
                Duration.ofMillis(session.curator().getZookeeperClient().getLastNegotiatedSessionTimeoutMs());
        this.timeLeft = timeLeft;
        this.killAt = granted.dividedBy(20);
        this.terminateAt = killAt.multipliedBy(3);
    }

    boolean mayRun() {
        return timeLeft.get().compareTo(terminateAt) > 0;
    }

    /** The command's exit code, or empty if it had to be stopped. One that was cut short leaves nothing running. */
    OptionalInt hold(ProcessTree tree) throws InterruptedException {
        OptionalInt exitCode = tree.waitWhile(this::mayRun);
        if (exitCode.isEmpty() || tree.wasCutShort()) {
            tree.stop(terminateAt.minus(killAt), () -> timeLeft.get().compareTo(killAt) > 0);
        }
        return exitCode;
    }
}
