package dev.baton.redis.internal;

import dev.baton.queues.internal.Put;
import dev.baton.session.internal.runtime.Retry;
import org.jspecify.annotations.Nullable;

/** What one producer knows of one partition. Used on the loop. */
final class PutTarget {
    final Partition partition;
    /** The name of the producer's receipt. */
    final String producer;

    /** The number of the newest request. */
    long lastNumber;
    /** The newest request, until it has been reported. */
    @Nullable
    PutRequest last;
    /** How many more items fitted at the last answer. */
    long room;
    /** {@link ScriptRunner#disconnects} when the partition last answered a probe. It is probed again once that changes. */
    long disconnectsAtProbe = -1;

    /** When the last probe was sent. */
    long probedAt;
    /** The last put that was sent though there was no room, in case it was a repeat. */
    @Nullable
    Put sentWhenFull;

    boolean probing;
    final Retry probeRetry;

    PutTarget(Partition partition, String producer, Retry probeRetry) {
        this.probeRetry = probeRetry;
        this.partition = partition;
        this.producer = producer;
    }
}
