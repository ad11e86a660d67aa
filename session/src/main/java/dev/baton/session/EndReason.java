package dev.baton.session;

/** Why a {@link Grant} ended. Every reason but {@link #RELEASED} is a loss. More reasons may be added. */
public enum EndReason {
    /** Its holder gave it up. */
    RELEASED,
    /** The client went too long without proof that its session lives, so another may be about to take over. */
    LEASE_LAPSED,
    /** The session expired or was closed. */
    SESSION_ENDED,
    /** Its node was deleted by someone else, or that was the first news of an expiry. */
    NODE_DELETED
}
