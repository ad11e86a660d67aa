package dev.baton.cli;

/** The exit codes. Most are from sysexits.h, so that they seldom collide with those of a user's command. */
final class Exit {
    static final int OK = 0;
    static final int FAILED = 1;
    static final int USAGE = 64;
    static final int BAD_DATA = 65;
    static final int UNREACHABLE = 69;
    static final int OUTCOME_UNKNOWN = 74;
    static final int BUSY = 75;
    static final int LOST = 76;
    static final int DENIED = 77;
    static final int CANNOT_RUN = 126;
    static final int NOT_FOUND = 127;
    /** Plus the signal's number. */
    static final int SIGNALLED = 128;

    static final int BROKEN_PIPE = SIGNALLED + 13;

    private Exit() {}
}
