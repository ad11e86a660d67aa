package dev.baton.locks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.session.DeadlineExceededException;
import dev.baton.testkit.Link;
import dev.baton.testkit.SeenRequest;
import java.time.Duration;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs alone, because here the time taken is the promise. */
@Isolated
@Execution(ExecutionMode.SAME_THREAD)
class TimeoutTest extends LockTestBase {
    @ParameterizedTest
    @ValueSource(strings = {"blackhole", "cut", "mid-wait"})
    void acquireReturnsOnTimeDuringAnOutage(String outage, Link link) throws Exception {
        lock().acquire(LONG);
        FairLock lock = lock(link);
        // Loads the classes of the timeout path.
        assertThatThrownBy(() -> lock.acquire(Duration.ofMillis(50))).isInstanceOf(DeadlineExceededException.class);
        switch (outage) {
            case "blackhole" -> link.blackhole();
            case "cut" -> link.cut();
            default -> link.loseReplyAndCut(request -> request.kind() == SeenRequest.Kind.GET_DATA);
        }
        long start = System.nanoTime();
        assertThatThrownBy(() -> lock.acquire(Duration.ofMillis(500))).isInstanceOf(DeadlineExceededException.class);
        assertThat(Duration.ofNanos(System.nanoTime() - start))
                .isBetween(Duration.ofMillis(500), Duration.ofMillis(600));
        link.heal();
        eventually(() -> lock.participants(LONG).size() == 1);
    }
}
