package dev.baton.queues.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.baton.queues.Codec;
import dev.baton.queues.DeadLetter;
import dev.baton.queues.Delivery;
import dev.baton.queues.DoNotRetryException;
import dev.baton.queues.PolledDelivery;
import dev.baton.queues.RetryLaterException;
import dev.baton.queues.WorkQueue;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.GrantLostException;
import dev.baton.session.InvalidInputException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What handlers and pollers can choose to have done with an item. */
public abstract class OutcomeContract extends QueueFixture {
    private static final Duration HOUR = Duration.ofHours(1);

    @Test
    void doNotRetryMakesADeadLetterAtOnceEvenAsACause() throws Exception {
        WorkQueue<String> queue = queue(options -> options.backoff(HOUR, HOUR));
        queue.putAll(List.of("bare", "wrapped", "in a stage"), LONG);
        queue.consumeAsync(1, delivery -> {
            DoNotRetryException refusal = new DoNotRetryException("no such user");
            return switch (delivery.item()) {
                case "bare" -> throw refusal;
                case "wrapped" -> throw new IOException(new IllegalStateException("outer", refusal));
                default ->
                    CompletableFuture.runAsync(() -> {
                        throw refusal;
                    });
            };
        });

        assertCounts(queue, 0, 0, 0, 3);
        assertThat(queue.deadLetters().list(10, LONG)).allSatisfy(letter -> {
            assertThat(letter.attempts()).isOne();
            assertThat(letter.lastError()).contains("no such user", "\tat " + OutcomeContract.class.getName());
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void retryLaterSetsTheWaitAndUsesNoAttempt(boolean ordered) throws Exception {
        WorkQueue<String> queue = queue(options ->
                (ordered ? options.partitions(1) : options).maxAttempts(1).backoff(HOUR, HOUR));
        queue.put("limited", LONG);
        List<Integer> attempts = new CopyOnWriteArrayList<>();
        queue.consume(1, delivery -> {
            attempts.add(delivery.attempt());
            if (attempts.size() < 4) {
                throw new ExecutionException(new RetryLaterException(Duration.ofMillis(attempts.size() == 1 ? 0 : 30)));
            }
        });

        assertCounts(queue, 0, 0, 0, 0);
        assertThat(attempts).containsExactly(1, 1, 1, 1);
        eventually(() -> assertThat(counted("baton.queue.deliveries", "outcome", "postponed"))
                .isEqualTo(3));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void chosenWaitMayBeLongerThanTheLongestBackoff(boolean ordered) throws Exception {
        WorkQueue<String> queue = queue(options -> quickRetries(ordered ? options.partitions(1) : options));
        queue.put("limited", LONG);
        PolledDelivery<String> delivery = take(queue);
        Instant before = Instant.now().minusMillis(2);
        delivery.retryLater(Duration.ofMillis(700), LONG);

        assertThat(take(queue).attempt()).isOne();
        assertThat(Instant.now()).isAfter(before.plusMillis(700));
    }

    @Test
    void retryLaterCanUseAnAttempt() throws Exception {
        WorkQueue<String> queue = queue(options -> options.maxAttempts(2).backoff(HOUR, HOUR));
        queue.put("limited", LONG);
        take(queue).fail(RetryLaterException.usingAttempt(Duration.ofMillis(10), null), LONG);
        take(queue).fail(RetryLaterException.usingAttempt(Duration.ofMillis(10), new IOException("429")), LONG);

        DeadLetter letter = queue.deadLetters().list(1, LONG).get(0);
        assertThat(letter.attempts()).isEqualTo(2);
        assertThat(letter.lastError()).contains("429");
    }

    @Test
    void pollerMakesADeadLetterAndSettlesOnlyOnce() throws Exception {
        WorkQueue<String> queue = queue();
        queue.put("bad", LONG);
        PolledDelivery<String> delivery = take(queue);
        assertThatThrownBy(() -> delivery.retryLater(Duration.ofDays(400), LONG))
                .isInstanceOf(InvalidInputException.class);
        delivery.deadLetter("no such user", LONG);

        assertThatThrownBy(() -> delivery.retryLater(HOUR, LONG)).isInstanceOf(GrantLostException.class);
        assertThat(queue.deadLetters().list(10, LONG))
                .extracting(DeadLetter::attempts, DeadLetter::lastError)
                .containsExactly(tuple(1, "no such user"));
    }

    @Test
    void errorFromACodecIsAnOrdinaryFailedAttempt() throws Exception {
        AtomicBoolean failed = new AtomicBoolean();
        Codec<String> shaky = Codec.of(Codec.utf8()::encode, bytes -> {
            if (!failed.getAndSet(true)) {
                throw new NoClassDefFoundError("once");
            }
            return Codec.utf8().decode(bytes);
        });
        WorkQueue<String> queue = quickRetries(client().builder(shaky)).build();
        queue.put("sound", LONG);

        assertThat(take(queue)).extracting(Delivery::item, Delivery::attempt).containsExactly("sound", 2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void tryPollFindsWhatIsThereAndDoesNotWaitForMore(boolean ordered) throws Exception {
        WorkQueue<String> producer = queue(options -> ordered ? options.partitions(4) : options);
        producer.put("later", TOMORROW, LONG);
        WorkQueue<String> queue = queue();
        for (String item : numbers(20)) {
            // Were it to wait, the test would time out.
            assertThat(queue.tryPoll(HOUR)).isEmpty();
            producer.put(item, LONG);
            PolledDelivery<String> delivery = queue.tryPoll(HOUR).orElseThrow();
            assertThat(delivery).extracting(Delivery::item, Delivery::attempt).containsExactly(item, 1);
            delivery.ack(LONG);
        }
    }

    @Test
    void threadsThatTryToPollTogetherLeaveNoItemBehind() throws Exception {
        WorkQueue<String> queue = queue();
        queue.putAll(numbers(6), LONG);
        Callable<Optional<String>> poll = () -> queue.tryPoll(LONG).map(Delivery::item);
        ExecutorService threads = Executors.newCachedThreadPool();
        List<String> found = new ArrayList<>();
        try {
            for (Future<Optional<String>> each : threads.invokeAll(Collections.nCopies(8, poll))) {
                each.get().ifPresent(found::add);
            }
        } finally {
            threads.shutdown();
        }
        assertThat(found).containsExactlyInAnyOrderElementsOf(numbers(6));
    }

    @Test
    void tryPollDoesNotTakeSilenceForAnEmptyQueue() throws Exception {
        QueueClient client = client();
        WorkQueue<String> queue = queue(client, options -> options);
        assertThat(queue.tryPoll(LONG)).isEmpty();
        client.crash();

        assertThatThrownBy(() -> queue.tryPoll(SHORT)).isInstanceOf(DeadlineExceededException.class);
        client.recover();
    }
}
