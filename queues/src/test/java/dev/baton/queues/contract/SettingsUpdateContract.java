package dev.baton.queues.contract;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.queues.DeadLetter;
import dev.baton.queues.QueueConsumer;
import dev.baton.queues.QueueControl;
import dev.baton.queues.QueueFullException;
import dev.baton.queues.QueueSettings;
import dev.baton.queues.SettingsUpdate;
import dev.baton.queues.WorkQueue;
import dev.baton.session.IncompatibleException;
import dev.baton.session.InvalidInputException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Settings change while clients run, and that stops none of them. */
public abstract class SettingsUpdateContract extends QueueFixture {
    private static final Duration HOUR = Duration.ofHours(1);

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void runningClientsTakeUpNewAttemptsAndBackoff(boolean ordered) throws Exception {
        WorkQueue<String> queue = queue(options ->
                (ordered ? options.partitions(3) : options).maxAttempts(1).backoff(HOUR, HOUR));
        QueueConsumer consumer = queue.consume(1, delivery -> {
            throw new IOException("no");
        });
        queue.put("before", LONG);
        assertCounts(queue, 0, 0, 0, 1);

        QueueSettings now = queue().control()
                .updateSettings(
                        SettingsUpdate.NONE.withMaxAttempts(3).withBackoff(Duration.ZERO, Duration.ofMillis(5)), LONG);
        queue.putAll(numbers(6), LONG);
        assertCounts(queue, 0, 0, 0, 7);
        assertThat(queue.deadLetters().list(10, LONG))
                .map(DeadLetter::attempts)
                .containsExactlyInAnyOrder(1, 3, 3, 3, 3, 3, 3);
        assertThat(queue.settings(LONG)).isEqualTo(now);
        assertThat(consumer.isRunning()).isTrue();
    }

    @Test
    void capacityIsRaisedAndLoweredUnderAProducer() throws Exception {
        WorkQueue<String> queue = queue(options -> options.capacity(2));
        queue.putAll(numbers(2), LONG);
        CompletableFuture<String> waiting = queue.putAsync("third");
        QueueControl control = queue().control();
        control.updateSettings(SettingsUpdate.NONE.withCapacity(10), LONG);
        waiting.get(30, SECONDS);

        control.updateSettings(SettingsUpdate.NONE.withCapacity(2), LONG);
        take(queue).ack(LONG);
        eventually(() -> assertThatThrownBy(() -> queue.put("late", SHORT)).isInstanceOf(QueueFullException.class));
        assertCounts(queue, 2, 0, 0, 0);
        take(queue).ack(LONG);
        queue.put("fits", LONG);
    }

    @Test
    void capacityCannotBeAdded() throws Exception {
        WorkQueue<String> queue = queue();

        assertThatThrownBy(() -> queue.control()
                        .updateSettings(SettingsUpdate.NONE.withMaxAttempts(3).withCapacity(5), LONG))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("capacity");
        assertThat(queue.settings(LONG).maxAttempts()).isEqualTo(10);
    }

    @Test
    void retentionIsSetAndTakenAway() throws Exception {
        QueueClient client = client();
        WorkQueue<String> queue = queue(client, options -> options);
        queue.putAll(List.of("lapses", "stays"), LONG);
        QueueControl control = queue().control();
        control.updateSettings(SettingsUpdate.NONE.withDeadLetterRetention(Duration.ofMillis(200)), LONG);
        take(queue).deadLetter("no", LONG);
        eventually(() -> {
            client.dropLapsed();
            assertThat(queue.deadLetters().list(10, LONG)).isEmpty();
        });

        assertThat(control.updateSettings(SettingsUpdate.NONE.withoutDeadLetterRetention(), LONG)
                        .deadLetterRetention())
                .isEmpty();
        take(queue).deadLetter("no", LONG);
        assertThat(queue.poll(SHORT)).isEmpty();
        client.dropLapsed();
        assertThat(queue.deadLetters().list(10, LONG)).hasSize(1);
    }

    @Test
    void updatesThatRaceAreAllKept() throws Exception {
        queue(options -> options.capacity(1)).settings(LONG);
        QueueControl other = queue().control();
        FutureTask<QueueSettings> capacities = new FutureTask<>(() -> {
            QueueSettings last = null;
            for (int n = 2; n <= 20; n++) {
                last = other.updateSettings(SettingsUpdate.NONE.withCapacity(n), LONG);
            }
            return last;
        });
        WorkQueue<String> queue = queue();
        new Thread(capacities).start();
        for (int n = 2; n <= 20; n++) {
            queue.control().updateSettings(SettingsUpdate.NONE.withMaxAttempts(n), LONG);
            assertThat(queue.settings(LONG).maxAttempts()).isEqualTo(n);
        }

        capacities.get(45, SECONDS);
        assertThat(queue.settings(LONG))
                .extracting(QueueSettings::capacity, QueueSettings::maxAttempts)
                .containsExactly(OptionalInt.of(20), 20);
    }

    @Test
    void rollingDeployThatRaisesTheAttemptsStopsNobody() throws Exception {
        WorkQueue<String> old = queue(options -> options.maxAttempts(5));
        List<String> handled = collect(old);
        old.put("old", LONG);
        assertThatThrownBy(() -> queue(options -> options.maxAttempts(8)).settings(LONG))
                .isInstanceOf(IncompatibleException.class)
                .hasMessageContaining("acceptStoredSettings");

        WorkQueue<String> deployed = queue(options -> options.maxAttempts(8).acceptStoredSettings());
        assertThat(deployed.settings(LONG).maxAttempts()).isEqualTo(5);
        deployed.control().updateSettings(SettingsUpdate.NONE.withMaxAttempts(8), LONG);
        deployed.put("new", LONG);
        old.put("old again", LONG);

        awaitEmpty(old);
        assertThat(handled).containsExactly("old", "new", "old again");
        assertThat(queue(options -> options.maxAttempts(8)).settings(LONG)).isEqualTo(old.settings(LONG));
        assertThatThrownBy(() -> queue(options -> options.partitions(2).acceptStoredSettings())
                        .settings(LONG))
                .isInstanceOf(IncompatibleException.class);
    }
}
