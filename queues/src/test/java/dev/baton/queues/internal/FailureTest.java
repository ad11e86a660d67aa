package dev.baton.queues.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.queues.DoNotRetryException;
import dev.baton.queues.RetryLaterException;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class FailureTest {
    @Test
    void outermostChoiceCounts() {
        RetryLaterException later = new RetryLaterException(Duration.ofSeconds(3), new DoNotRetryException("inner"));

        assertThat(Failure.of(new IOException(later)))
                .extracting(Failure::kind, Failure::delay)
                .containsExactly(Failure.Kind.POSTPONED, Duration.ofSeconds(3));
        assertThat(Failure.of(new DoNotRetryException("outer", later)).kind()).isEqualTo(Failure.Kind.FINAL);
    }

    @Test
    void exceptionsThatCannotBePrintedOrHaveNoEndAreDescribed() {
        RuntimeException unprintable = new RuntimeException(new DoNotRetryException("inner")) {
            @Override
            public String getMessage() {
                throw new StackOverflowError();
            }
        };
        Exception first = new Exception("first");
        first.initCause(new Exception("second", first));

        assertThat(Failure.of(unprintable))
                .extracting(Failure::error, Failure::kind)
                .containsExactly(unprintable.getClass().getName(), Failure.Kind.FINAL);
        assertThat(Failure.of(first).error()).contains("first", "second");
    }

    @Test
    void longMessageLeavesRoomForTheStack() {
        Failure failure = Failure.of(new IllegalStateException("x".repeat(10_000)));

        assertThat(failure.forDeadLetter()).hasSize(2_000).contains("\n\tat " + FailureTest.class.getName());
        assertThat(failure.forItem()).hasSize(200);
    }
}
