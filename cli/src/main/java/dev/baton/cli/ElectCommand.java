package dev.baton.cli;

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
            GuardedCommand.EXIT_CODES
        })
final class ElectCommand extends GuardedCommand {
    private static final Duration STEP_DOWN = Duration.ofSeconds(2);

    @Option(
            names = "--data",
            paramLabel = "TEXT",
            description = "Text for observers, such as this candidate's address.")
    String data = "";

    @Override
    String noun() {
        return "term as master";
    }

    @Override
    Held acquire(SessionManager session, Duration patience) throws InterruptedException {
        Election election = Election.builder(session, path).data(data).join();
        Grant term = election.awaitLeadership(patience.isZero() ? unlessTaken(election) : patience);
        // A step-down that is on record spares the successor its takeover delay.
        return new Held(
                term,
                () -> Deadline.after(STEP_DOWN)
                        .awaitUninterruptibly(election.closeAsync().toCompletableFuture()));
    }

    /** The time that a candidate with no rival may take. */
    private Duration unlessTaken(Election election) throws InterruptedException {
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
