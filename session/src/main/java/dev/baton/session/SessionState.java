package dev.baton.session;

/** Where a {@link SessionManager} stands. It is no evidence about a grant: ask {@link Grant#isValid()}. */
public enum SessionState {
    /** No session yet, or the last one has expired. */
    CONNECTING,
    CONNECTED,
    /** The connection is down and the session in doubt. Grants stand until the lease lapses. */
    SUSPENDED,
    /** The server refused credentials that have never worked. Final. */
    LOGIN_REFUSED,
    /** Final. */
    CLOSED
}
