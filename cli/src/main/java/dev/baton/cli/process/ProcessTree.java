package dev.baton.cli.process;

import dev.baton.cli.common.Exit;
import dev.baton.cli.common.Failure;
import dev.baton.cli.common.Signals;
import dev.baton.cli.common.StandardStreams;
import dev.baton.cli.common.Terminal;
import dev.baton.session.internal.runtime.Deadline;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * A user's command and the descendants that it has been seen to have, which stay known after their parents end. The
 * command stays in this process's group, so that it keeps the terminal and is suspended along with us.
 */
public final class ProcessTree implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(20);
    private static final Duration SEARCH_INTERVAL = Duration.ofMillis(200);

    /** The JVM hands a signal from thread to thread, so a command can die of it before this process has noticed. */
    private static final Duration SIGNAL_DELAY = Duration.ofSeconds(5);

    private static final int HIGHEST_SIGNAL = 64;

    private final OrphanFinder orphans;
    private final StandbyKiller killer;
    private final Process command;
    private final int earlierGroupSignals = GroupSignals.count();
    private final Set<ProcessHandle> members = new LinkedHashSet<>();
    private Deadline nextSearch = Deadline.after(POLL);
    private volatile boolean toldToEnd;

    ProcessTree(ProcessBuilder builder) throws IOException {
        orphans = new OrphanFinder(builder.environment());
        killer = new StandbyKiller(orphans.mark);
        try {
            command = builder.start();
        } catch (IOException e) {
            killer.dismiss();
            throw e;
        }
        members.add(command.toHandle());
        killer.watch(members);
    }

    /** Writes on a thread of its own, since the write blocks if the command does not read. */
    void writeInput(byte[] input) {
        Runnable write = () -> {
            try (OutputStream stdin = command.getOutputStream()) {
                stdin.write(input);
            } catch (IOException closedEarly) {
                // The command need not read its input. Its exit code tells whether it succeeded.
            }
        };
        Thread writer = new Thread(write, "baton-input");
        writer.setDaemon(true);
        writer.start();
    }

    /** Waits for the command's exit code. Empty, with the command still running, as soon as the condition fails. */
    public OptionalInt waitWhile(BooleanSupplier condition) throws InterruptedException {
        while (!command.waitFor(POLL.toMillis(), TimeUnit.MILLISECONDS)) {
            if (!condition.getAsBoolean()) {
                return OptionalInt.empty();
            }
            if (nextSearch.nanosLeft() == 0) {
                findLiving();
            }
        }
        return OptionalInt.of(command.exitValue());
    }

    /** Takes note of a signal to this process, and sends it to the command unless that has had it already. */
    void passOn(Signals.Signal signal) {
        if (!signal.name().startsWith("USR")) {
            toldToEnd = true;
        }
        findLiving();
        if (!GroupSignals.reached(command.toHandle(), signal.number()) && command.isAlive()) {
            try {
                new ProcessBuilder("sh", "-c", "kill -s " + signal.name() + " " + command.pid())
                        .redirectOutput(Redirect.DISCARD)
                        .redirectError(Redirect.DISCARD)
                        .start();
            } catch (IOException e) {
                Terminal.warn("Cannot pass on SIG" + signal.name() + ": " + e.getMessage());
            }
        }
    }

    /**
     * For a command that has failed: why this process should stop rather than count that against the command. Either a
     * signal went to them both, or nobody reads their output any more.
     */
    public Optional<Failure> shutdownCause() {
        if (!command.isAlive() && command.exitValue() > Exit.SIGNALLED) {
            GroupSignals.awaitSpread();
        }
        if (GroupSignals.count() > earlierGroupSignals && Signals.awaitReceived(SIGNAL_DELAY)) {
            return Optional.of(new Failure(Signals.exitCode(), ""));
        }
        return StandardStreams.outputIsBroken() ? Optional.of(new Failure(Exit.BROKEN_PIPE, "")) : Optional.empty();
    }

    /** Whether a signal has gone to the whole process group since the command started. */
    boolean hadGroupSignal() {
        GroupSignals.awaitSpread();
        return GroupSignals.count() > earlierGroupSignals;
    }

    /** Whether the command, which has ended, was asked to by a signal to this process, or died of one from elsewhere. */
    boolean wasCutShort() {
        int signal = command.exitValue() - Exit.SIGNALLED;
        return toldToEnd || (signal > 0 && signal <= HIGHEST_SIGNAL);
    }

    /** Sends every process SIGTERM, and SIGKILL once the grace is over or the condition fails. */
    public void stop(Duration grace, BooleanSupplier mayLinger) throws InterruptedException {
        Deadline deadline = Deadline.after(grace);
        if (mayLinger.getAsBoolean()) {
            findLiving().forEach(ProcessHandle::destroy);
        }
        while (!findLiving().isEmpty() && deadline.nanosLeft() > 0 && mayLinger.getAsBoolean()) {
            Thread.sleep(POLL.toMillis());
        }
        kill();
    }

    /** Kills the tree if the command still runs. What a command that has ended left in the background stays. */
    @Override
    public synchronized void close() {
        if (command.isAlive()) {
            kill();
        }
        killer.dismiss();
    }

    private void kill() {
        // A process may fork between a search and its death, so go on until one finds nobody new.
        Set<ProcessHandle> killed = new HashSet<>();
        for (List<ProcessHandle> living = findLiving(); killed.addAll(living); living = findLiving()) {
            living.forEach(ProcessHandle::destroyForcibly);
        }
        Deadline.after(Duration.ofSeconds(1)).awaitUninterruptibly(command.onExit());
    }

    /** The living members, after a search for new ones. */
    private synchronized List<ProcessHandle> findLiving() {
        members.removeIf(member -> !member.isAlive());
        members.addAll(orphans.besides(members));
        List<ProcessHandle> roots = members.stream()
                .filter(member -> member.parent().filter(members::contains).isEmpty())
                .toList();
        roots.forEach(root -> root.descendants().forEach(members::add));
        nextSearch = Deadline.after(SEARCH_INTERVAL);
        killer.watch(members);
        return List.copyOf(members);
    }
}
