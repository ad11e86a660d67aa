package dev.baton.cli.election;

import dev.baton.cli.common.EndHoldCommand;
import dev.baton.cli.common.Exit;
import dev.baton.cli.common.Failure;
import dev.baton.election.Election;
import dev.baton.election.ElectionObserver;
import dev.baton.election.Master;
import dev.baton.session.SessionManager;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "step-down",
        description = {
            "Ask the master of an election to resign.",
            "Its successor waits until its work has stopped. It stands again afterwards."
        },
        footer = {"%nExample:", "  baton step-down /elections/billing --yes", EndHoldCommand.EXIT_CODES})
public final class StepDownCommand extends EndHoldCommand {
    @Option(names = "--token", paramLabel = "N", description = "Only if the master has this token.")
    @Nullable
    Long token;

    @Override
    protected Target find(SessionManager session) throws InterruptedException {
        try (ElectionObserver election = Election.observe(session, path)) {
            Master master = election.awaitKnown(connection.requestTimeout)
                    .master()
                    .orElseThrow(() -> notFound("There is no master at " + path));
            if (token != null && token != master.token()) {
                throw notFound("The master of " + path + " has the token " + master.token() + ", not " + token);
            }
            return new Target(
                    "master",
                    master.id(),
                    master.token(),
                    (term, timeout) -> Election.askToStepDown(session, path, term, timeout),
                    (term, timeout) -> Election.forceStepDown(session, path, term, timeout));
        }
    }

    private static Failure notFound(String cause) {
        return new Failure(Exit.FAILED, cause).then("Nothing was done; 'baton status' shows the elections");
    }
}
