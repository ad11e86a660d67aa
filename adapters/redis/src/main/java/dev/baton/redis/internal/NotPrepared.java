package dev.baton.redis.internal;

import org.jspecify.annotations.Nullable;

/** A script did nothing, because its partition has no streams yet or its settings may be out of date. */
final class NotPrepared extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The partition's revision, or null if it has no streams. */
    final @Nullable String revision;

    NotPrepared(@Nullable String revision) {
        super(null, null, false, false);
        this.revision = revision;
    }
}
