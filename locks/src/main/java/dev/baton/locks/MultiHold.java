package dev.baton.locks;

/**
 * A hold on all the locks of a {@link MultiLock}. It is valid while each of them is, and losing one releases the rest.
 * {@link #write} is guarded by all of them.
 *
 * <p>Thread-safe. Not for users to implement.
 */
public interface MultiHold extends Hold {
    /** The token of the lock whose path sorts first. Tokens are comparable only within one lock: see {@link #token(String)}. */
    @Override
    long token();

    /** The token of the lock at the path. */
    long token(String path);
}
