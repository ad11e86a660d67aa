package dev.baton.queues;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.session.Grant;
import dev.baton.session.SessionManager;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.ZooKeeperExtension;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(ZooKeeperExtension.class)
class TurnExamplesTest {
    private final List<Long> deployed = new CopyOnWriteArrayList<>();

    @Test
    void takesTurns(LocalZooKeeper zooKeeper) throws Exception {
        try (SessionManager session =
                SessionManager.builder(zooKeeper.connectString()).build()) {
            TurnQueue turns = TurnQueue.of(session, "/turns/deploy");
            try (Ticket ticket = turns.join("eu-west", Duration.ofSeconds(30))) {
                System.out.println(ticket.position(Duration.ofSeconds(30)) + " ahead");
                Grant turn = ticket.awaitTurn(Duration.ofMinutes(10));
                deploy("eu-west", turn.token());
            }

            CompletableFuture<String> report = turns.submit("us-east", turn -> deploy("us-east", turn.token()));

            assertThat(report.get()).isEqualTo("us-east done");
            assertThat(deployed).hasSize(2).isSorted();
        }
    }

    private String deploy(String region, long token) {
        deployed.add(token);
        return region + " done";
    }
}
