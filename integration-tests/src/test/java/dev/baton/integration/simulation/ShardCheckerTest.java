package dev.baton.integration.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.session.internal.wire.Op;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Each check passes a good history and fails a bad one. */
class ShardCheckerTest {
    private static final String OWNER = "/g/live/owners/0";
    private static final String CHECKPOINT = "/g/checkpoints/0";

    private final History history = new History();
    private long newestToken;
    private final ShardChecker checker = new ShardChecker(history.world, "/g", resource -> newestToken);

    ShardCheckerTest() {
        history.watchedBy(checker::committed, "/g", "/g/live", "/g/live/owners", "/g/checkpoints");
    }

    @Test
    void everyShardNeedsOneOwnerAndCountsMayDifferByOne() {
        assertThat(ShardChecker.imbalance(3, List.of(List.of(0, 2), List.of(1))))
                .isEmpty();
        assertThat(ShardChecker.imbalance(3, List.of(List.of(0), List.of(1)))).isPresent();
        assertThat(ShardChecker.imbalance(3, List.of(List.of(0, 1), List.of(1))))
                .isPresent();
        assertThat(ShardChecker.imbalance(3, List.of(List.of(0, 1), List.of(2), List.of())))
                .isPresent();
    }

    @Test
    void formerOwnerMayNotSaveACheckpoint() {
        newestToken = 9;
        history.commit(1, History.persistent(CHECKPOINT, "baton-checkpoint/1\n9 a"));

        history.isCaughtBy(
                "checkpoint",
                () -> history.commit(2, Op.setData(CHECKPOINT, "baton-checkpoint/1\n8 b".getBytes(UTF_8), 0)));
    }

    @Test
    void ownerMustBeginWithTheLatestCheckpoint() {
        history.commit(1, History.persistent(CHECKPOINT, "baton-checkpoint/1\n1 a"));
        long token = history.commit(2, History.ephemeral(OWNER));
        checker.assigned("a", 0, token, Optional.of("1 a"));

        history.isCaughtBy("checkpoint", () -> checker.assigned("b", 0, token, Optional.empty()));
    }

    @Test
    void nobodyMayDeleteAnothersNode() {
        history.commit(1, History.ephemeral(OWNER));
        history.commit(1, Op.delete(OWNER));
        history.commit(2, History.ephemeral(OWNER));

        history.isCaughtBy("succession", () -> history.commit(1, Op.delete(OWNER)));
    }

    @Test
    void listenerCallsMustAlternate() {
        checker.assigned("a", 0, history.commit(1, History.ephemeral(OWNER)), Optional.empty());
        checker.revoked("a", 0);

        history.isCaughtBy("succession", () -> checker.revoked("a", 0));
    }
}
