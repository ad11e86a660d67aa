package dev.baton.session.internal.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.session.internal.client.SendWindow.Cost;
import dev.baton.session.internal.client.SendWindow.Sent;
import dev.baton.session.internal.line.ScriptedSession;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class SendWindowTest {
    private static final Cost SMALL = new Cost(100, 100);
    private static final Cost LARGE = new Cost(1_000_000, 1_000_000);
    private static final Cost LARGE_AT_WORST = new Cost(1_000, 1_000_000);

    private final ScriptedSession time = new ScriptedSession();
    private final SendWindow window = new SendWindow(time, Duration.ofSeconds(10)::toNanos);

    @Test
    void aRequestThatCatchesTheEndOfALongReplyDoesNotMakeTheLinkLookFast() {
        assertThat(fitsTwoLargeReadsAfterOneThatTook(800)).isFalse();
    }

    @Test
    void aQuickLongReplyDoes() {
        assertThat(fitsTwoLargeReadsAfterOneThatTook(20)).isTrue();
    }

    private boolean fitsTwoLargeReadsAfterOneThatTook(int millis) {
        Sent first = window.sent(SMALL);
        time.pass(Duration.ofMillis(1));
        window.answered(first, SMALL.most());

        Sent large = window.sent(LARGE);
        time.pass(Duration.ofMillis(millis - 10));
        Sent behind = window.sent(SMALL);
        time.pass(Duration.ofMillis(10));
        window.answered(large, LARGE.most());
        window.answered(behind, SMALL.most());

        window.sent(LARGE_AT_WORST);
        return window.hasRoomFor(LARGE_AT_WORST);
    }
}
