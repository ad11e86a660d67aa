package dev.baton.session;

/** What came of asking a holder or a master to give way. */
public enum ReleaseOutcome {
    /** Nobody holds with that token, so nobody was asked. */
    NOT_HELD,

    /** Its node is gone, and its successor can go ahead. */
    RELEASED,

    /** Its grant has ended. Its node stays, and its successor waits, until it has stopped its work and closed the hold. */
    GRANT_ENDED,

    /**
     * It may still be at work: it is frozen or cut off, or runs Baton 0.1 or another library. A frozen holder obeys when it
     * wakes, since the request stays.
     */
    NO_ANSWER
}
