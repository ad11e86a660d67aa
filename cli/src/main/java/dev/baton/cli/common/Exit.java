package dev.baton.cli.common;

/** The exit codes. Most are from sysexits.h, so that they seldom collide with those of a user's command. */
public final class Exit {
    public static final int OK = 0;
    public static final int FAILED = 1;
    public static final int USAGE = 64;
    public static final int BAD_DATA = 65;
    public static final int UNREACHABLE = 69;
    public static final int OUTCOME_UNKNOWN = 74;
    public static final int BUSY = 75;
    public static final int LOST = 76;
    public static final int DENIED = 77;
    public static final int CANNOT_RUN = 126;
    public static final int NOT_FOUND = 127;
    /** Plus the signal's number. */
    public static final int SIGNALLED = 128;

    public static final int BROKEN_PIPE = SIGNALLED + 13;

    private Exit() {}
}
