package dev.baton.shards;

import dev.baton.session.Grant;
import java.time.Duration;
import java.util.Optional;

/**
 * One member's time as the owner of one shard.
 *
 * <p>A shard that is handed over stops being {@linkplain #isOwned owned} at once, but stays {@linkplain #isValid valid}
 * until its task and the listener have returned or the step-down timeout has passed, so that they can save a checkpoint.
 * One that is lost stops being both.
 *
 * <p>Thread-safe. Not for users to implement.
 */
public interface Shard extends Grant {
    /** From 0 to one less than the group's count. */
    int index();

    /** Whether to go on working: the grant is valid and is not being given up. It does no I/O. */
    boolean isOwned();

    /** The checkpoint that this grant last saved, or else the one that it began with. It does no I/O. */
    Optional<String> checkpoint();

    /**
     * Stores up to 16 KiB of text for this shard's later owners, in a transaction that succeeds only while this grant
     * stands. It is repeated after a lost connection. An interrupt does not stop it, and the thread's flag is kept.
     *
     * @throws dev.baton.session.GrantLostException if the grant has ended; nothing was stored
     * @throws dev.baton.session.DeadlineExceededException if it could not be sent in time; nothing was or will be stored
     * @throws dev.baton.session.OutcomeUnknownException if it was sent and never answered; it can only be stored before
     *     the next grant begins
     * @throws dev.baton.session.LimitExceededException if the text is too long
     */
    void saveCheckpoint(String checkpoint, Duration timeout);
}
