package dev.baton.integration.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.session.internal.wire.Op;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SlotCheckerTest {
    private final History history = new History();
    private final SlotChecker checker = new SlotChecker(history.world, "/s", 2, 10);

    @BeforeEach
    void firstAttemptBegins() {
        history.watchedBy(checker::committed, "/s", "/s/progress");
        begin(10, 1);
    }

    private void begin(long slot, int attempt) {
        checker.began(slot, attempt, 0, false);
    }

    private void record(long slot, int attempt, String outcome) {
        String line = "attempt=" + slot + "\tfalse\t" + attempt + "\t2\ta\t1\t2\t" + outcome + "\t\n";
        history.commit(1, Op.setData("/s/progress", line.getBytes(UTF_8), -1));
    }

    private void succeed(long slot, int attempt) {
        checker.returned(slot, attempt);
        record(slot, attempt, "succeeded");
    }

    @Test
    void catchesASlotThatRunsAfterItsRecord() {
        succeed(10, 1);
        history.isCaughtBy("slot repeated", () -> begin(10, 2));
    }

    @Test
    void catchesAnAttemptThatIsMadeTwice() {
        history.isCaughtBy("slot repeated", () -> begin(10, 1));
    }

    @Test
    void catchesOneAttemptTooMany() {
        begin(10, 2);
        history.isCaughtBy("slot repeated", () -> begin(10, 3));
    }

    @Test
    void catchesASlotThatIsLeftWithAttemptsToSpare() {
        record(10, 1, "lost");
        history.isCaughtBy("slot dropped", () -> begin(20, 1));
    }

    @Test
    void catchesASlotThatIsPassedOver() {
        record(10, 2, "failed");
        begin(20, 1);
        succeed(20, 1);
        history.isCaughtBy("slot dropped", () -> begin(40, 1));
    }

    @Test
    void catchesASuccessThatNoTaskHad() {
        history.isCaughtBy("slot dropped", () -> record(10, 1, "succeeded"));
    }

    @Test
    void catchesASlotThatIsEarly() {
        history.isCaughtBy("slot early", () -> begin(history.world.wallMillis() + 2, 1));
    }

    @Test
    void catchesASlotOutOfOrder() {
        history.isCaughtBy("slot order", () -> begin(0, 1));
    }

    @Test
    void catchesTheDeleteOfAnothersNode() {
        history.commit(1, History.ephemeral("/s/running"));
        history.isCaughtBy("succession", () -> history.commit(2, Op.delete("/s/running")));
    }
}
