package dev.baton.cli.process;

import dev.baton.cli.common.Connection;
import dev.baton.cli.common.Exit;
import dev.baton.cli.common.Failure;
import dev.baton.cli.common.NodePath;
import dev.baton.cli.common.Terminal;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.EndReason;
import dev.baton.session.Grant;
import dev.baton.session.GrantLostException;
import dev.baton.session.SessionManager;
import dev.baton.session.SessionState;
import dev.baton.session.internal.recipe.ForwardingGrant;
import dev.baton.session.internal.recipe.LeasedGrant;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.wire.Errors;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What {@code lock}, {@code turn} and {@code elect} share: wait for a grant, and run a command only while it stands. */
public abstract class RunUnderGrantCommand implements Callable<Integer> {
    public static final String EXIT_CODES =
            "%nThe exit code is the command's, or 75 if the wait timed out, or 76 if the grant was lost.";

    private static final Duration FOR_EVER = ChronoUnit.FOREVER.getDuration();

    @Parameters(index = "0", paramLabel = "PATH", converter = NodePath.class, description = "The recipe's path.")
    protected String path = "";

    @Parameters(
            index = "1..*",
            arity = "1..*",
            paramLabel = "COMMAND",
            description = "What to run, with the fencing token in BATON_TOKEN.")
    List<String> words = new ArrayList<>();

    @Option(
            names = {"-t", "--timeout"},
            paramLabel = "TIME",
            description = "How long to wait, such as 30s; 0 does not wait for others. Default: for ever.")
    Duration timeout = FOR_EVER;

    @Option(names = "--label", paramLabel = "TEXT", description = "What 'baton status' shows. Default: pid@host.")
    @Nullable
    String label;

    @Mixin
    protected Connection connection = new Connection();

    /** A grant, and how to give it up before the session is closed. */
    public record Held(Grant grant, Runnable release) {}

    /** Such as "lock", for messages. */
    protected abstract String noun();

    /** With a timeout of zero, takes the grant only if nobody is ahead. */
    protected abstract Held acquire(SessionManager session, Duration patience) throws InterruptedException;

    @Override
    public final Integer call() throws Exception {
        UserCommand command = UserCommand.checked(words);
        try (SessionManager session =
                connection.open(builder -> Optional.ofNullable(label).ifPresent(builder::clientName))) {
            Held held = await(session);
            try {
                LeasedGrant grant = (LeasedGrant) ForwardingGrant.unwrap(held.grant());
                return run(command, grant, new LeaseSupervisor(session, grant::timeLeft));
            } finally {
                held.release().run();
            }
        }
    }

    protected final Failure busy(String cause) {
        return new Failure(Exit.BUSY, cause).then("Try again, raise --timeout, or see 'baton status " + path + "'");
    }

    private Held await(SessionManager session) throws InterruptedException {
        Deadline deadline = Deadline.after(timeout);
        for (Duration left = timeout; ; left = Duration.ofNanos(deadline.nanosLeft())) {
            try {
                return acquire(session, left);
            } catch (GrantLostException e) {
                Terminal.warn(e.getMessage() + ". Joining the line again");
            } catch (DeadlineExceededException e) {
                String cause = String.valueOf(e.getMessage());
                throw session.state() == SessionState.CONNECTED
                        ? busy(cause)
                        : new Failure(Exit.UNREACHABLE, cause).then("Check the servers");
            }
        }
    }

    private int run(UserCommand command, LeasedGrant grant, LeaseSupervisor supervisor) throws InterruptedException {
        if (!supervisor.mayRun()) {
            throw lost(grant, "the command was not started");
        }
        try (ProcessTree tree = command.startInForeground(Map.of("BATON_TOKEN", Long.toString(grant.token())))) {
            OptionalInt exitCode = supervisor.supervise(tree, grant);
            if (exitCode.isEmpty()) {
                throw lost(grant, "the command was stopped");
            }
            if (!grant.isValid()) {
                throw lost(grant, "the command, which exited with " + exitCode.getAsInt() + ", may have outlived it");
            }
            return exitCode.getAsInt();
        }
    }

    private Failure lost(LeasedGrant grant, String consequence) {
        String what = "The " + noun() + " at " + path;
        // A grant that is still valid is about to lapse.
        EndReason reason =
                grant.isValid() ? EndReason.LEASE_LAPSED : grant.lost().reason();
        String how = grant.isAwaited()
                ? what + " was ended on request"
                : Errors.lost(what, reason).getMessage();
        String cause = how + ", so " + consequence;
        return new Failure(Exit.LOST, cause).then("Check what it left undone, and run it again");
    }
}
