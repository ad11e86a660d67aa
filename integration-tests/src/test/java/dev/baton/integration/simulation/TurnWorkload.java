package dev.baton.integration.simulation;

import dev.baton.queues.TurnDriver;
import dev.baton.queues.TurnQueue;
import dev.baton.session.EndReason;
import dev.baton.session.Grant;
import dev.baton.session.internal.line.Contender;
import dev.baton.session.internal.runtime.Futures;

/** Users with tickets, and users who submit a task. */
final class TurnWorkload extends LineWorkload {
    private static final String PATH = "/turns/deploy";

    TurnWorkload(Stage stage) {
        super(stage, PATH);
    }

    @Override
    void attempt(User user) {
        Client client = user.client;
        TurnQueue turns = TurnQueue.of(client, PATH);
        if (world.chance(0.3)) {
            TurnQueue.Task<Boolean> task = turn -> {
                client.requireOffLoop("A turn's task");
                user.track(turn, tenure(client, turn));
                return true;
            };
            user.await(turns.submit("task", task), done -> user.served(EndReason.RELEASED));
            return;
        }
        Contender ticket = TurnDriver.enter(turns);
        user.mayGiveUp(ticket::leave);
        Futures.onDone(
                ticket.granted(),
                turn -> client.host.soon(() -> user.hold(turn, tenure(client, turn), turn, ticket::leave)),
                user::failed);
    }

    private static Tenure tenure(Client client, Grant turn) {
        return Tenure.of(client, PATH, turn.token(), Tenure.Kind.EXCLUSIVE, turn);
    }
}
