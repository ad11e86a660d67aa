package dev.baton.cli.turns;

import dev.baton.cli.process.RunUnderGrantCommand;
import dev.baton.queues.Ticket;
import dev.baton.queues.TurnQueue;
import dev.baton.session.SessionManager;
import dev.baton.session.internal.client.Core;
import java.time.Duration;
import picocli.CommandLine.Command;

@Command(
        name = "turn",
        customSynopsis = "baton turn PATH [OPTIONS] -- COMMAND...",
        description = {
            "Run a command when its turn comes.",
            "The command and its children are stopped before the turn can lapse."
        },
        footer = {
            "%nExample:",
            "  baton turn /turns/deploy --label eu-west -- ./deploy.sh eu-west",
            RunUnderGrantCommand.EXIT_CODES
        })
public final class TurnCommand extends RunUnderGrantCommand {
    @Override
    protected String noun() {
        return "turn";
    }

    @Override
    protected Held acquire(SessionManager session, Duration patience) throws InterruptedException {
        Duration request = connection.requestTimeout;
        Ticket ticket =
                TurnQueue.of(session, path).join(Core.of(session).settings().clientName(), request);
        if (patience.isZero() && ticket.position(request) > 0) {
            throw busy("It is another's turn at " + path);
        }
        return new Held(ticket.awaitTurn(patience.isZero() ? request : patience), ticket::close);
    }
}
