package dev.baton.queues;

/** Where an item stands that is neither acknowledged nor a dead letter. */
public enum ItemState {
    /** Waiting for a consumer. */
    READY,
    /** Waiting out a delay or a backoff. */
    DELAYED,
    /** Claimed by a consumer. */
    IN_FLIGHT
}
