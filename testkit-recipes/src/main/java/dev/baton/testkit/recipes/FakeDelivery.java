package dev.baton.testkit.recipes;

import static java.util.Objects.requireNonNull;

import dev.baton.queues.Delivery;
import dev.baton.queues.PutOptions;
import dev.baton.session.InvalidInputException;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A queue's delivery with no server behind it, which is the consumer's until the test ends it. Each {@code with} method makes
 * a new one that is valid, with the same id. Thread-safe.
 *
 * @param <T> the type of the item
 */
public final class FakeDelivery<T> implements Delivery<T> {
    private static final AtomicLong COUNT = new AtomicLong();

    private final T item;
    private final String id;
    private final int attempt;
    private final Instant enqueuedAt;
    private final PutOptions options;
    private volatile boolean ended;

    private FakeDelivery(T item, String id, int attempt, Instant enqueuedAt, PutOptions options) {
        this.item = item;
        this.id = id;
        this.attempt = attempt;
        this.enqueuedAt = enqueuedAt;
        this.options = options;
    }

    /** The first attempt at an item that was put just now, with an id of its own. */
    public static <T> FakeDelivery<T> of(T item) {
        String id = String.format(Locale.ROOT, "%024x", COUNT.incrementAndGet());
        return new FakeDelivery<>(requireNonNull(item, "item"), id, 1, Instant.now(), PutOptions.NONE);
    }

    public FakeDelivery<T> withId(String id) {
        return new FakeDelivery<>(item, requireNonNull(id, "id"), attempt, enqueuedAt, options);
    }

    public FakeDelivery<T> withAttempt(int attempt) {
        return new FakeDelivery<>(item, id, checkedAttempt(attempt), enqueuedAt, options);
    }

    public FakeDelivery<T> withEnqueuedAt(Instant time) {
        return new FakeDelivery<>(item, id, attempt, requireNonNull(time, "time"), options);
    }

    /** With the key, the priority and the headers of a put. */
    public FakeDelivery<T> withOptions(PutOptions options) {
        return new FakeDelivery<>(item, id, attempt, enqueuedAt, requireNonNull(options, "options"));
    }

    static int checkedAttempt(int attempt) {
        if (attempt < 1) {
            throw new InvalidInputException("Attempts count from 1, unlike " + attempt);
        }
        return attempt;
    }

    /** Ends it as a lost claim does. Safe to repeat. */
    public void end() {
        ended = true;
    }

    @Override
    public T item() {
        return item;
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public Optional<String> key() {
        return options.key();
    }

    @Override
    public int priority() {
        return options.priority();
    }

    @Override
    public Map<String, String> headers() {
        return options.headers();
    }

    @Override
    public int attempt() {
        return attempt;
    }

    @Override
    public Instant enqueuedAt() {
        return enqueuedAt;
    }

    @Override
    public boolean isValid() {
        return !ended;
    }

    @Override
    public String toString() {
        return "FakeDelivery[" + id + ", attempt " + attempt + "]";
    }
}
