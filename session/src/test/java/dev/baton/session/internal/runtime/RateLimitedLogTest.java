package dev.baton.session.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.slf4j.helpers.FormattingTuple;
import org.slf4j.helpers.MessageFormatter;

class RateLimitedLogTest {
    private final List<String> lines = new ArrayList<>();
    private long now = Long.MAX_VALUE - 5;
    private final RateLimitedLog log = new RateLimitedLog(RateLimitedLogTest.class, () -> now);

    private void print(String format, Object[] arguments) {
        FormattingTuple line = MessageFormatter.arrayFormat(format, arguments);
        lines.add(line.getMessage() + (line.getThrowable() == null ? "" : " " + line.getThrowable()));
    }

    private void fail(int times) {
        for (int i = 1; i <= times; i++) {
            log.write(this::print, "Failure {}", i);
        }
    }

    @Test
    void aFloodWritesTenLinesAndThenOneEveryTenSecondsWithACount() {
        fail(1_000);
        assertThat(lines).hasSize(10).startsWith("Failure 1").endsWith("Failure 10 [more like this may be left out]");

        now += TimeUnit.SECONDS.toNanos(10);
        fail(1_000);
        assertThat(lines).hasSize(11).endsWith("Failure 1 [990 more like this were left out]");

        now += TimeUnit.HOURS.toNanos(1);
        fail(1_000);
        assertThat(lines).hasSize(21);
    }

    @Test
    void aFloodOfOneFailureHidesNoOther() {
        fail(1_000);
        log.write(this::print, "Another failure");
        assertThat(lines).endsWith("Another failure");
    }

    @Test
    void anExceptionThatCannotBePrintedIsNamed() {
        log.write(this::print, "The task at {} threw", "/a", new Unprintable());
        assertThat(lines)
                .containsExactly("The task at /a threw: " + Unprintable.class.getName() + ", which cannot be printed");
    }

    private static final class Unprintable extends RuntimeException {
        private static final long serialVersionUID = 1L;

        @Override
        public String getMessage() {
            throw new NoClassDefFoundError();
        }
    }
}
