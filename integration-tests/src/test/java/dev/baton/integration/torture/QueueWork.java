package dev.baton.integration.torture;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.integration.torture.Event.Cancel;
import dev.baton.integration.torture.Event.Dead;
import dev.baton.integration.torture.Event.Delivered;
import dev.baton.integration.torture.Event.Outcome;
import dev.baton.integration.torture.Event.Put;
import dev.baton.queues.Codec;
import dev.baton.queues.Delivery;
import dev.baton.queues.PutOptions;
import dev.baton.queues.QueueFullException;
import dev.baton.queues.WorkQueue;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.OutcomeUnknownException;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;

/**
 * A producer and a consumer of one queue. Some items fail once, and some always. On the controlled queue, the producer also
 * repeats its puts under a de-duplication id, gives them priorities, cancels some and pauses the queue.
 */
final class QueueWork implements Work {
    static final String PLAIN = "plain";
    static final String ORDERED = "ordered";
    static final String CONTROLLED = "controlled";
    static final List<String> NAMES = List.of(PLAIN, ORDERED, CONTROLLED);
    static final int MAX_ATTEMPTS = 4;

    private static final Duration WAIT = Duration.ofSeconds(10);

    private final Context context;
    private final String name;
    private final WorkQueue<String> queue;
    private long lastNumber;

    QueueWork(Context context, String name) {
        this.context = context;
        this.name = name;
        WorkQueue.Builder<String> builder = WorkQueue.builder(context.session(), context.path(name), Codec.utf8())
                .maxAttempts(MAX_ATTEMPTS)
                .backoff(Duration.ofMillis(20), Duration.ofMillis(200));
        if (name.equals(CONTROLLED)) {
            builder.priorities(3).deduplicationWindow(Duration.ofHours(1));
        }
        // Ordered items run slowly under faults, and a capacity keeps their backlog short enough to drain.
        queue = (name.equals(ORDERED) ? builder.partitions(3).capacity(100) : builder).build();
        queue.consume(2, this::handle).whenStopped().exceptionally(error -> {
            context.journal().problem("The consumer of " + name + " stopped: " + error);
            return null;
        });
    }

    /** Puts a burst that shares transactions, and then one item that it waits for. */
    @Override
    public boolean step() throws Exception {
        context.rest(1200);
        String key = name + "-" + context.process() + "-" + context.random().nextInt(3);
        if (name.equals(CONTROLLED)) {
            return controlledStep(key);
        }
        PutOptions options = name.equals(ORDERED) ? PutOptions.ofKey(key) : PutOptions.NONE;
        Map<String, CompletableFuture<String>> burst = new LinkedHashMap<>();
        for (int left = context.random().nextInt(6); left > 0; left--) {
            String item = start(key);
            burst.put(item, queue.putAsync(item, options));
            context.rest(10);
        }
        String last = start(key);
        boolean stored = settle(last, () -> queue.put(last, options, context.timeout()));
        for (Map.Entry<String, CompletableFuture<String>> put : burst.entrySet()) {
            settle(put.getKey(), put.getValue()::get);
        }
        return stored;
    }

    /** A repeat that stored its item again would show as a second id. */
    private boolean controlledStep(String key) throws Exception {
        String item = start(key);
        boolean cancels = context.random().nextInt(3) == 0;
        PutOptions options = PutOptions.NONE
                .withDeduplicationId(item)
                .withPriority(context.random().nextInt(3))
                .withDelay(Duration.ofMillis(cancels ? 1 + context.random().nextInt(100) : 0));
        Callable<String> put = () -> queue.put(item, options, context.timeout());
        Optional<String> first = ifAnswered(put);
        Optional<String> id = ifAnswered(put).or(() -> first);
        if (id.isEmpty()) {
            return false;
        }
        context.journal().add(new Put(name, item, first.orElse(id.get()), Outcome.APPLIED));
        if (first.isPresent() && !first.equals(id)) {
            context.journal().problem("The repeat of " + item + " was stored as " + id.get());
        }
        if (cancels) {
            context.journal().add(new Cancel(item, Outcome.STARTED));
            ifAnswered(() -> queue.cancel(id.get(), context.timeout()))
                    .ifPresent(
                            done -> context.journal().add(new Cancel(item, done ? Outcome.APPLIED : Outcome.REFUSED)));
        } else if (context.random().nextInt(4) == 0) {
            var unused = ifAnswered(this::pauseBriefly);
        }
        return true;
    }

    /** A pause that a fault leaves standing ends with the next one of any process. */
    private boolean pauseBriefly() throws InterruptedException {
        queue.control().pause(context.timeout());
        context.rest(200);
        queue.control().resume(context.timeout());
        return true;
    }

    private static <R> Optional<R> ifAnswered(Callable<R> call) throws Exception {
        try {
            return Optional.of(call.call());
        } catch (DeadlineExceededException | OutcomeUnknownException e) {
            return Optional.empty();
        }
    }

    boolean isDrained() throws InterruptedException {
        if (name.equals(CONTROLLED)) {
            queue.control().resume(WAIT);
        }
        return queue.stats(WAIT).isEmpty();
    }

    List<Dead> deadLetters() throws InterruptedException {
        return queue.deadLetters().list(100_000, WAIT).stream()
                .map(letter -> new Dead(name, new String(letter.bytes(), UTF_8), letter.id(), letter.attempts()))
                .toList();
    }

    void purge() throws InterruptedException {
        queue.deadLetters().purgeAll(WAIT);
    }

    void close() {
        queue.close();
    }

    private String start(String key) {
        String item = key + ":" + ++lastNumber;
        context.journal().add(new Put(name, item, "", Outcome.STARTED));
        return item;
    }

    private boolean settle(String item, Callable<String> put) throws Exception {
        try {
            context.journal().add(new Put(name, item, put.call(), Outcome.APPLIED));
            return true;
        } catch (Exception e) {
            Throwable error = Client.cause(e);
            if (error instanceof DeadlineExceededException || error instanceof QueueFullException) {
                context.journal().add(new Put(name, item, "", Outcome.REFUSED));
            } else if (!(error instanceof OutcomeUnknownException)) {
                throw e;
            }
            return false;
        }
    }

    private void handle(Delivery<String> delivery) throws Exception {
        long from = System.nanoTime();
        long number = QueueChecks.number(delivery.item());
        boolean fails = number % 53 == 0 || (number % 11 == 0 && delivery.attempt() == 1);
        context.rest(40);
        long until = System.nanoTime();
        boolean valid = delivery.isValid();
        context.journal()
                .add(new Delivered(
                        name, delivery.item(), delivery.id(), delivery.attempt(), from, until, valid, !fails));
        if (fails) {
            throw new IOException("This attempt is meant to fail");
        }
    }
}
