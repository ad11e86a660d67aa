package dev.baton.cli.process;

import dev.baton.cli.common.Signals;
import dev.baton.session.SessionManager;
import dev.baton.session.internal.client.Lease;
import dev.baton.session.internal.recipe.LeasedGrant;
import dev.baton.session.internal.runtime.Deadline;
import java.time.Duration;
import java.util.OptionalInt;
import java.util.function.Supplier;

/**
 * Stops a user's command before the lease that it runs under lapses. The command gets SIGTERM when the lease has 15% of
 * the session timeout left, and SIGKILL at 5%.
 *
 * <p>A healthy lease has over half the session timeout left, and one whose session survives a short outage still has a
 * quarter, so neither stops the command.
 */
public final class LeaseSupervisor {
    /** For a command whose successor waits for it. It is less than a master's step-down timeout. */
    private static final Duration GRACE_ON_REQUEST = Duration.ofSeconds(5);

    private final Supplier<Duration> timeLeft;
    private final Duration terminateAt;
    private final Duration killAt;

    public LeaseSupervisor(SessionManager session, Supplier<Duration> timeLeft) {
        this(timeoutOf(session), timeLeft);
    }

    /** For a lease of any length. */
    public LeaseSupervisor(Duration granted, Supplier<Duration> timeLeft) {
        this.timeLeft = timeLeft;
        this.killAt = granted.dividedBy(20);
        this.terminateAt = killAt.multipliedBy(3);
    }

    private static Duration timeoutOf(SessionManager session) {
        return Duration.ofMillis(session.curator().getZookeeperClient().getLastNegotiatedSessionTimeoutMs());
    }

    /** As {@link #supervise(ProcessTree)}, but a command whose grant ends on request gets SIGTERM and time to stop. */
    OptionalInt supervise(ProcessTree tree, LeasedGrant grant) throws InterruptedException {
        OptionalInt exitCode = tree.waitWhile(this::mayRun);
        if (exitCode.isEmpty() && grant.isAwaited()) {
            Lease lease = grant.session().lease();
            tree.stop(GRACE_ON_REQUEST, () -> grant.isAwaited() && lease.nanosLeft() > killAt.toNanos());
            return exitCode;
        }
        return finish(tree, exitCode);
    }

    public boolean mayRun() {
        return timeLeft.get().compareTo(terminateAt) > 0;
    }

    /**
     * Waits for the command's exit code, which is empty if it had to be stopped. If it was stopped, or ended by a signal,
     * its descendants are stopped too.
     */
    public OptionalInt supervise(ProcessTree tree) throws InterruptedException {
        return finish(tree, tree.waitWhile(this::mayRun));
    }

    private OptionalInt finish(ProcessTree tree, OptionalInt exitCode) throws InterruptedException {
        if (exitCode.isEmpty() || tree.wasCutShort()) {
            tree.stop(terminateAt.minus(killAt), this::mayLinger);
        }
        return exitCode;
    }

    /**
     * Stops whatever still runs of the tree, with up to this long between SIGTERM and SIGKILL. A signal that went to the
     * whole group counts as the SIGTERM for half of that time. An interrupt does not cut it short, but the lease does.
     */
    public void stop(ProcessTree tree, Duration grace) {
        Deadline deadline = Deadline.after(grace);
        Deadline half = deadline.firstPart(grace);
        while (true) {
            try {
                if (Signals.wasReceived() && tree.hadGroupSignal()) {
                    tree.waitWhile(() -> half.nanosLeft() > 0 && mayRun());
                }
                tree.stop(Duration.ofNanos(deadline.nanosLeft()), this::mayLinger);
                return;
            } catch (InterruptedException askedAgain) {
                // Leaving now would let the descendants of a command that has ended run on.
            }
        }
    }

    private boolean mayLinger() {
        return timeLeft.get().compareTo(killAt) > 0;
    }
}
