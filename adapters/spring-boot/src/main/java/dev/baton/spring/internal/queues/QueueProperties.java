package dev.baton.spring.internal.queues;

import static java.util.Objects.requireNonNull;

import dev.baton.queues.Codec;
import dev.baton.queues.WorkQueue;
import dev.baton.session.InvalidInputException;
import dev.baton.session.internal.wire.Paths;
import dev.baton.spring.internal.config.BatonProperties;
import dev.baton.spring.internal.config.PropertyChecks;
import java.time.Duration;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.handler.NoUnboundElementsBindHandler;
import org.springframework.boot.context.properties.source.UnboundElementsSourceFilter;
import org.springframework.core.env.Environment;

/** Reads {@code baton.queues.<name>.*}. A key that is misspelt is refused, since the queue would store the default for good. */
final class QueueProperties {
    private static final String PREFIX = "baton.queues";
    private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z0-9][\\w-]*");

    private final Binder binder;
    private final String base;
    private final Set<String> names;

    QueueProperties(BatonProperties properties, Environment environment) {
        this.binder = Binder.get(environment);
        this.base = PropertyChecks.path("baton.paths.queues", properties.paths().queues());
        this.names = properties.queues().keySet();
        binder.bind(
                PREFIX,
                Bindable.mapOf(String.class, BatonProperties.Queue.class),
                new NoUnboundElementsBindHandler(BindHandler.DEFAULT, new UnboundElementsSourceFilter()));
    }

    /** As the properties spell them. */
    Set<String> names() {
        return names;
    }

    /** Bound by name rather than taken from the map, so that {@code BATON_QUEUES_ORDEREVENTS_*} reaches "order-events". */
    BatonProperties.Queue of(String name) {
        return binder.bindOrCreate(prefixOf(name), BatonProperties.Queue.class);
    }

    private static String prefixOf(String name) {
        return PLAIN_NAME.matcher(name).matches()
                ? PREFIX + "." + name.toLowerCase(Locale.ROOT).replace('_', '-')
                : PREFIX + "[" + name + "]";
    }

    <T> WorkQueue.Builder<T> builder(String name, QueueStore store, Codec<T> codec) {
        BatonProperties.Queue options = of(name);
        String prefix = prefixOf(name) + ".";
        String path = PropertyChecks.stripped(options.path());
        WorkQueue.Builder<T> builder = store.workQueue(
                path == null ? Paths.child(base, name) : PropertyChecks.path(prefix + "path", path), codec);
        PropertyChecks.apply(prefix + "partitions", options.partitions(), builder::partitions);
        PropertyChecks.apply(prefix + "priorities", options.priorities(), builder::priorities);
        PropertyChecks.apply(prefix + "capacity", options.capacity(), builder::capacity);
        PropertyChecks.apply(prefix + "max-attempts", options.maxAttempts(), builder::maxAttempts);
        Duration longest = options.longestBackoff();
        if ((options.firstBackoff() == null) != (longest == null)) {
            throw new InvalidInputException(
                    prefix + "first-backoff and longest-backoff go together, but only one is set");
        }
        PropertyChecks.apply(
                prefix + "first-backoff",
                options.firstBackoff(),
                first -> builder.backoff(first, requireNonNull(longest)));
        PropertyChecks.apply(
                prefix + "dead-letter-retention", options.deadLetterRetention(), builder::deadLetterRetention);
        PropertyChecks.apply(
                prefix + "deduplication-window", options.deduplicationWindow(), builder::deduplicationWindow);
        PropertyChecks.apply(prefix + "deduplication-limit", options.deduplicationLimit(), builder::deduplicationLimit);
        PropertyChecks.apply(prefix + "handling-limit", options.handlingLimit(), builder::handlingLimit);
        if (options.mustExist()) {
            builder.mustExist();
        }
        if (options.acceptStoredSettings()) {
            builder.acceptStoredSettings();
        }
        return builder;
    }
}
