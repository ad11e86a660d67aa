package dev.baton.session.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.session.LimitExceededException;
import dev.baton.session.internal.runtime.Text;

/** The bounds that keep one recipe from hurting the others, or the servers. */
public final class Limits {
    /** A server drops the connection on a request over 1,048,575 bytes. */
    public static final int REQUEST_BYTES = 1_000_000;

    /** Far above any reply that a recipe asks for, so that a path filled by others cannot drop the connection. */
    public static final int REPLY_BYTES = 64 << 20;

    /** A session's end is one transaction that lists its ephemerals, and servers cannot read back one over 2 MiB. */
    public static final int EPHEMERAL_BYTES = 1_500_000;

    public static final int PATH_BYTES = 1024;
    public static final int LABEL_BYTES = 1024;
    public static final int CONTENDERS = 10_000;

    /** Sequence numbers stick at 2^31-1, and tied ones have no order. */
    public static final int LAST_SEQUENCE = Integer.MAX_VALUE - 1_000_000;

    /** Well below the 1,000 that a server takes from all its clients before it stops reading. */
    public static final int REQUESTS_IN_FLIGHT = 256;

    /** The memory of unfinished calls at which asynchronous ones are refused. It holds a full line with the longest labels. */
    public static final int ASYNC_CALL_BYTES = 44 << 20;

    /** The memory of unfinished calls at which blocking ones wait. */
    public static final int CALL_BYTES = 60 << 20;

    /** The memory of open schedules and shard groups. */
    public static final int OPEN_BYTES = 48 << 20;

    /** How many roots of bulk work a manager remembers. */
    public static final int BULK_ROOTS = 10_000;

    private Limits() {}

    public static String checkedLabel(String label) {
        int bytes = label.getBytes(UTF_8).length;
        if (bytes > LABEL_BYTES) {
            throw new LimitExceededException(
                    "The label " + Text.quote(label) + " takes " + bytes + " bytes; the limit is " + LABEL_BYTES);
        }
        return label;
    }
}
