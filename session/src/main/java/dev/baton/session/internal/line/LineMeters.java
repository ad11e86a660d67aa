package dev.baton.session.internal.line;

import dev.baton.session.EndReason;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.recipe.LeasedGrant;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Loop;
import dev.baton.session.internal.runtime.Meters;
import dev.baton.session.internal.runtime.Text;
import dev.baton.session.internal.wire.Limits;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The meters of a recipe that waits in line and then holds: {@code baton.lock.*} or {@code baton.turn.*}. Thread-safe. */
public final class LineMeters {
    private static final class Cache {
        final Map<List<Object>, LineMeters> byTags = new ConcurrentHashMap<>();
    }

    private final Loop loop;
    private final AtomicInteger waiters = new AtomicInteger();
    private final AtomicInteger lastSequence = new AtomicInteger();
    private final Timer waitTime;
    private final Timer holdTime;
    private final Counter timeouts;
    private volatile @Nullable Counter fallbacks;
    private final Map<EndReason, Counter> losses = new EnumMap<>(EndReason.class);

    private LineMeters(Core core, String prefix, Tags tags) {
        Meters meters = core.meters();
        loop = core.loop();
        meters.gauge(
                prefix + ".waiters", "Attempts of this session that are waiting", tags, Meters.Merge.SUM, waiters::get);
        meters.gauge(
                prefix + ".sequence.left",
                "Joins left before the line must empty, as of the last one",
                tags,
                Meters.Merge.MAX,
                () -> Limits.LAST_SEQUENCE - lastSequence.get());
        waitTime = meters.timer(prefix + ".wait", "Time from asking to being granted", tags);
        holdTime = meters.timer(prefix + ".hold", "Time from being granted to the grant's end", tags);
        timeouts = meters.counter(prefix + ".timeouts", "Waits that timed out", tags);
        for (EndReason reason : EndReason.values()) {
            if (reason != EndReason.RELEASED) {
                losses.put(
                        reason,
                        meters.counter(
                                prefix + ".losses",
                                "Grants that ended without a release",
                                tags.and("reason", Text.tag(reason))));
            }
        }
    }

    public static LineMeters of(Core core, String recipe, String path, Tags more) {
        return of(core, recipe, core.meters().pathTag(recipe, path).and(more));
    }

    /** The meters that all locks on the keys under one base share. */
    public static LineMeters ofKeys(Core core, String base, Tags more) {
        // Bases have their own allowance of tags, which locks on many paths cannot use up.
        Tags tags = core.meters().pathTag("keyed lock", base).and(more);
        LineMeters meters = of(core, "lock", tags);
        if (meters.fallbacks == null) {
            meters.fallbacks = core.meters()
                    .counter(
                            "baton.lock.key.fallbacks",
                            "Joins that found their key in use, or used lately, and took the ordinary line",
                            tags);
        }
        return meters;
    }

    private static LineMeters of(Core core, String recipe, Tags tags) {
        return core.shared(Cache.class, Cache::new)
                .byTags
                .computeIfAbsent(List.of(recipe, tags), key -> new LineMeters(core, "baton." + recipe, tags));
    }

    /** Follows an attempt that rests on the contender, from now until its grant ends. */
    public void track(Contender contender, CompletionStage<LeasedGrant> attempt) {
        Futures.onDone(contender.placed(), token -> placed(contender), error -> {});
        long askedAt = loop.now();
        waiters.incrementAndGet();
        Futures.onDone(attempt, grant -> granted(grant, askedAt), error -> waiters.decrementAndGet());
    }

    public void timedOut() {
        timeouts.increment();
    }

    private void placed(Contender contender) {
        lastSequence.set(contender.name().sequence());
        Counter keyed = fallbacks;
        if (keyed != null && contender.fellBack()) {
            keyed.increment();
        }
    }

    private void granted(LeasedGrant grant, long askedAt) {
        long grantedAt = loop.now();
        waiters.decrementAndGet();
        waitTime.record(grantedAt - askedAt, TimeUnit.NANOSECONDS);
        Futures.logFailure(grant.ended().thenAccept(reason -> {
            holdTime.record(loop.now() - grantedAt, TimeUnit.NANOSECONDS);
            Counter loss = losses.get(reason);
            if (loss != null) {
                loss.increment();
            }
        }));
    }
}
