package dev.baton.queues;

/**
 * What {@link WorkQueue#putIfAbsent} did.
 *
 * @param id the item's id, or for a repeat the first item's
 * @param isRepeat whether the de-duplication id was taken, so that nothing was stored
 */
public record PutResult(String id, boolean isRepeat) {}
