package dev.baton.cli.election;

import dev.baton.cli.process.RunUnderGrantCommand;
import dev.baton.election.CandidateState;
import dev.baton.election.Election;
import dev.baton.session.Grant;
import dev.baton.session.SessionManager;
import dev.baton.session.internal.runtime.Deadline;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "elect",
        customSynopsis = "baton elect PATH [OPTIONS] -- COMMAND...",
        description = {
            "Run a command for one term as master.",
            "The command and its children are stopped before the term can lapse."
        },
        footer = {
            "%nExample:",
            "  baton elect /elections/billing --label node-1 --data node-1:8080 -- ./billing",
            RunUnderGrantCommand.EXIT_CODES
        })
public final class ElectCommand extends RunUnderGrantCommand {
    private static final Duration STEP_DOWN = Duration.ofSeconds(2);

    @Option(
            names = "--data",
            paramLabel = "TEXT",
            description = "Text for observers, such as this candidate's address.")
    String data = "";

    @Override
    protected String noun() {
        return "term as master";
    }

    @Override
    protected Held acquire(SessionManager session, Duration patience) throws InterruptedException {
        Election election = Election.builder(session, path).data(data).join();
        Grant term = election.awaitLeadership(patience.isZero() ? timeToWinUnopposed(election) : patience);
        return new Held(term, () -> stepDown(election));
    }

    /** Waits for the step-down to be stored, because the successor may then skip its takeover delay. */
    private static void stepDown(Election election) {
        Deadline.after(STEP_DOWN).awaitUninterruptibly(election.closeAsync().toCompletableFuture());
    }

    /** For a timeout of zero: fails if another is master, and otherwise gives the time left to become master. */
    private Duration timeToWinUnopposed(Election election) throws InterruptedException {
        Deadline deadline = Deadline.after(connection.requestTimeout);
        while (election.state() == CandidateState.JOINING && deadline.nanosLeft() > 0) {
            Thread.sleep(10);
        }
        if (election.state() == CandidateState.STANDBY) {
            throw busy("Another candidate is master at " + path);
        }
        return Duration.ofNanos(deadline.nanosLeft());
    }
}
