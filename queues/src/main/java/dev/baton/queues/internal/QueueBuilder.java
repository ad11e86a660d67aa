package dev.baton.queues.internal;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.baton.queues.Codec;
import dev.baton.queues.WorkQueue;
import dev.baton.session.InvalidInputException;
import dev.baton.session.internal.runtime.Text;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The builder of every engine. */
public final class QueueBuilder<T> implements WorkQueue.Builder<T> {
    private final String path;
    private final Codec<T> codec;
    private final Engine.Factory engines;
    private final Map<SettingKey, Long> chosen = new EnumMap<>(SettingKey.class);
    private @Nullable Duration handlingLimit;
    private boolean mustExist;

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
    public QueueBuilder<T> capacity(int items) {
        return choose(SettingKey.CAPACITY, items);
    }

    @Override
    public QueueBuilder<T> maxAttempts(int attempts) {
        return choose(SettingKey.MAX_ATTEMPTS, attempts);
    }

    @Override
    public QueueBuilder<T> backoff(Duration first, Duration longest) {
        if (first.compareTo(longest) > 0) {
            throw new InvalidInputException(
                    "The first backoff, " + Text.of(first) + ", is longer than the longest, " + Text.of(longest));
        }
        long longestMillis = SettingKey.LONGEST_BACKOFF.checked(MILLISECONDS.convert(longest));
        return choose(SettingKey.FIRST_BACKOFF, MILLISECONDS.convert(first))
                .choose(SettingKey.LONGEST_BACKOFF, longestMillis);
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
    public QueueBuilder<T> mustExist() {
        mustExist = true;
        return this;
    }

    @Override
    public WorkQueue<T> build() {
        return new EngineQueue<>(new QueueOptions(path, Map.copyOf(chosen), handlingLimit, mustExist), codec, engines);
    }

    private QueueBuilder<T> choose(SettingKey setting, long value) {
        chosen.put(setting, setting.checked(value));
        return this;
    }
}
