package dev.baton.cli.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.baton.cli.common.Exit;
import dev.baton.session.internal.runtime.Deadline;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Tells a signal to this process alone from one to its whole group, as a terminal or a service manager sends. A user's
 * command has had the second kind already, and many programs take a repeat as "quit at once".
 *
 * <p>Java does not say where a signal came from. So an idle {@code cat} waits in the group, and dies of whatever is sent to all.
 */
final class GroupSignals {
    /** systemd signals a unit's processes one after another, starting with this one. */
    private static final Duration SPREAD = Duration.ofMillis(100);

    private static final Duration SAME_REQUEST = Duration.ofSeconds(2);

    private static @Nullable Process witness;
    private static int count;
    private static int unmatched;
    private static Deadline matchUntil = Deadline.after(Duration.ZERO);

    private GroupSignals() {}

    /** How many signals the group has had since the first call. */
    static synchronized int count() {
        if (witness != null && !answers(witness)) {
            count++;
            unmatched = witness.exitValue() - Exit.SIGNALLED;
            matchUntil = Deadline.after(SAME_REQUEST);
            witness = null;
        }
        if (witness == null) {
            witness = start();
        }
        return count;
    }

    /** Waits for a signal that is being sent to each process in turn to have reached them all. */
    static void awaitSpread() {
        Deadline spread = Deadline.after(SPREAD);
        while (spread.nanosLeft() > 0) {
            LockSupport.parkNanos(spread.nanosLeft());
        }
    }

    /** Whether the process has had the signal that this one has just received. */
    static boolean reached(ProcessHandle process, int signal) {
        awaitSpread();
        synchronized (GroupSignals.class) {
            count();
            if (unmatched != signal || matchUntil.nanosLeft() == 0) {
                return false;
            }
            unmatched = 0;
        }
        return groupOf(process).equals(groupOf(ProcessHandle.current()));
    }

    /** A program such as {@code timeout} starts a group of its own. Only Linux shows that. */
    private static String groupOf(ProcessHandle process) {
        try {
            String stat = Files.readString(Path.of("/proc/" + process.pid() + "/stat"), ISO_8859_1);
            return stat.substring(stat.lastIndexOf(')')).split(" ", 5)[3];
        } catch (IOException goneOrHidden) {
            return "";
        }
    }

    private static @Nullable Process start() {
        try {
            Process cat =
                    new ProcessBuilder("cat").redirectError(Redirect.DISCARD).start();
            var unused = cat.onExit().thenRun(() -> {
                // Noting its death now keeps that from being matched with a signal that comes much later.
                if (cat.exitValue() > Exit.SIGNALLED) {
                    count();
                }
            });
            return cat;
        } catch (IOException e) {
            return null; // Then every signal is passed on.
        }
    }

    /** A process with a fatal signal pending cannot echo, so an answer shows that none has been sent until now. */
    private static boolean answers(Process cat) {
        Deadline patience = Deadline.after(Duration.ofSeconds(1));
        try {
            cat.getOutputStream().write('\n');
            cat.getOutputStream().flush();
            while (cat.isAlive() && patience.nanosLeft() > 0) {
                if (cat.getInputStream().available() > 0) {
                    cat.getInputStream().skipNBytes(cat.getInputStream().available());
                    return true;
                }
                LockSupport.parkNanos(200_000);
            }
        } catch (IOException dying) {
            patience.awaitUninterruptibly(cat.onExit());
        }
        return cat.isAlive();
    }
}
