package dev.baton.testkit;

import static dev.baton.testkit.Client.WAIT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class ChildJvmTest {
    static final class Echo {
        private Echo() {}

        public static void main(String[] args) {
            System.out.println(String.join("\n", args));
            new BufferedReader(new InputStreamReader(System.in, UTF_8))
                    .lines()
                    .takeWhile(line -> !line.equals("quit"))
                    .forEach(System.out::println);
            System.exit(3);
        }
    }

    @Test
    void pausedChildAnswersOnlyOnceResumed() throws Exception {
        try (ChildJvm child = ChildJvm.start(Echo.class, "noise", "ready now")) {
            assertThat(child.awaitLine("ready", WAIT)).isEqualTo("ready now");
            child.pause();
            child.writeLine("grüß 你好");
            assertThatThrownBy(() -> child.readLine(Duration.ofMillis(300))).isInstanceOf(TimeoutException.class);
            child.resume();
            assertThat(child.readLine(WAIT)).isEqualTo("grüß 你好");
            child.pause();
            child.kill();
            assertThat(child.isAlive()).isFalse();
            assertThatThrownBy(child::resume).hasMessageContaining("has ended");
        }
    }

    static final class Freezer {
        private Freezer() {}

        public static void main(String[] args) throws Exception {
            ChildJvm child = ChildJvm.start(Echo.class);
            child.pause();
            System.out.println(child.pid());
            child.awaitExit(WAIT);
        }
    }

    @Test
    void pausedChildDiesWithAKilledParent() throws Exception {
        try (ChildJvm parent = ChildJvm.start(Freezer.class)) {
            ProcessHandle frozen =
                    ProcessHandle.of(Long.parseLong(parent.readLine(WAIT))).orElseThrow();
            parent.kill();
            try {
                // An orphan that nobody has reaped counts as alive, but has no command.
                await().atMost(WAIT).until(() -> frozen.info().command().isEmpty());
            } finally {
                frozen.destroyForcibly();
            }
        }
    }

    @Test
    void outputOutlivesTheChild() throws Exception {
        try (ChildJvm child = ChildJvm.start(Echo.class, "one", "two")) {
            child.writeLine("quit");
            assertThat(child.awaitExit(WAIT)).isEqualTo(3);
            assertThat(child.drainLines()).containsExactly("one", "two");
            assertThatThrownBy(() -> child.readLine(WAIT)).hasMessageContaining("ended before");
        }
    }
}
