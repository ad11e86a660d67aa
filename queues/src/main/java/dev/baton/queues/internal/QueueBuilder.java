package dev.baton.queues.internal;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.baton.queues.Codec;
import dev.baton.queues.WorkQueue;
import dev.baton.session.InvalidInputException;
import dev.baton.session.internal.runtime.Text;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The builder of every engine. */
public final class QueueBuilder<T> implements WorkQueue.Builder<T> {
    private final String path;
    private final Codec<T> codec;
    private final Engine.Factory engines;
    private SettingValues chosen = SettingValues.NONE;
    private @Nullable Duration handlingLimit;
    private boolean mustExist;
    private boolean acceptsStored;

    public QueueBuilder(String path, Codec<T> codec, Engine.Factory engines) {
        this.path = path;
        this.codec = requireNonNull(codec, "codec");
        this.engines = engines;
    }

    @Override
    public QueueBuilder<T> partitions(int count) {
        return choose(SettingKey.PARTITIONS, count);
    }

    @Override
    public QueueBuilder<T> priorities(int levels) {
        return choose(SettingKey.PRIORITIES, levels);
    }

    @Override
    public QueueBuilder<T> deduplicationWindow(Duration window) {
        return choose(SettingKey.DEDUPLICATION_WINDOW, MILLISECONDS.convert(window));
    }

    @Override
    public QueueBuilder<T> deduplicationLimit(int ids) {
        return choose(SettingKey.DEDUPLICATION_LIMIT, ids);
    }

    @Override
    public QueueBuilder<T> capacity(int items) {
        return choose(SettingKey.CAPACITY, items);
    }

    @Override
    public QueueBuilder<T> maxAttempts(int attempts) {
        return choose(SettingKey.MAX_ATTEMPTS, attempts);
    }

    @Override
    public QueueBuilder<T> backoff(Duration first, Duration longest) {
        chosen = chosen.withBackoff(first, longest);
        return this;
    }

    @Override
    public QueueBuilder<T> deadLetterRetention(Duration retention) {
        return choose(SettingKey.RETENTION, MILLISECONDS.convert(retention));
    }

    @Override
    public QueueBuilder<T> handlingLimit(Duration limit) {
        if (limit.isNegative() || limit.isZero()) {
            throw new InvalidInputException("handlingLimit must be positive, not " + Text.of(limit));
        }
        handlingLimit = limit;
        return this;
    }

    @Override
    public QueueBuilder<T> acceptStoredSettings() {
        acceptsStored = true;
        return this;
    }

    @Override
    public QueueBuilder<T> mustExist() {
        mustExist = true;
        return this;
    }

    @Override
    public WorkQueue<T> build() {
        Settings settings = new Settings(chosen.map());
        if (settings.isOrdered() && settings.priorities() > 1) {
            throw new InvalidInputException("The queue at " + path + " cannot have both priorities and partitions:"
                    + " an urgent item would overtake the earlier items of its key");
        }
        return new EngineQueue<>(
                new QueueOptions(path, chosen, handlingLimit, mustExist, acceptsStored), codec, engines);
    }

    private QueueBuilder<T> choose(SettingKey setting, long value) {
        chosen = chosen.with(setting, value);
        return this;
    }
}
