package dev.baton.redis;

import org.jspecify.annotations.Nullable;

/** What one producer knows of one partition. Used on the loop. */
final class Lane {
    final Partition partition;
    /** The name of the producer's receipt. */
    final String producer;

    long shipments;
    /** The newest shipment, until it has been reported. */
    @Nullable
    Shipment last;
    /** How many more items fitted at the last answer. */
    long room;
    /** The gateway's epoch in which the partition last answered a probe. */
    long reachedIn = -1;

    boolean probing;
    int fruitlessProbes;

    Lane(Partition partition, String producer) {
        this.partition = partition;
        this.producer = producer;
    }
}
