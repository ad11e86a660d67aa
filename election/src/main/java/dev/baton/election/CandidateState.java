package dev.baton.election;

/** What a candidate in an {@link Election} is doing. More states may be added. */
public enum CandidateState {
    /** About to stand, or staying out after a term. It does not know who is master. */
    JOINING,
    /** Ready to take over from another master. */
    STANDBY,
    /** It has won, and is waiting out the takeover delay. */
    TAKING_OVER,
    MASTER,
    /** Master, but disconnected. The term is valid, and goes on if the session resumes before the lease lapses. */
    IN_DOUBT,
    /** Its term has ended, and its listener or task has not finished. */
    STEPPING_DOWN,
    /** Not master, and unable to take over until the session connects. */
    DISCONNECTED,
    /** It cannot stand: see {@link Election#failure()}. */
    FAILED,
    CLOSED
}
