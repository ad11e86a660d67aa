package dev.baton.registry;

/** How an {@link EndpointSelector} spreads requests. More ways may be added. */
public enum Balancing {
    /** Each endpoint in turn, whatever its weight above 0. */
    ROUND_ROBIN,
    /** At random, in proportion to the weights. */
    WEIGHTED_RANDOM,
    /**
     * The same endpoint for the same key, in every process, whatever the weights above 0. When an endpoint comes or goes,
     * only its own keys move.
     */
    CONSISTENT_HASH
}
