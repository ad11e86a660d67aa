package dev.baton.locks;

import dev.baton.locks.internal.KeyNodes;
import dev.baton.session.InvalidInputException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.SessionManager;
import dev.baton.session.internal.client.BlockingClient;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.line.LineMeters;
import dev.baton.session.internal.line.LinePath;
import dev.baton.session.internal.line.Role;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.wire.Limits;
import dev.baton.session.internal.wire.Paths;
import java.time.Duration;
import java.util.Collection;
import java.util.List;

/**
 * A lock for each business key, such as an order or an account. Each has every promise of a {@link FairLock}. A key that
 * nobody else is using costs one transaction to take and one to release, and leaves nothing behind.
 *
 * <p>A key is any well-formed, non-empty text of up to 16 KiB in UTF-8. It is never trimmed or case-folded. A key that a
 * node's name can hold as it is locks {@code <base>/<key>}, and so excludes {@link FairLock#of} and Curator on that path.
 * Meters are tagged by the base.
 *
 * <p>Immutable, thread-safe and cheap to make.
 */
public final class KeyedLocks {
    private final Core core;
    private final String base;
    private final String label;
    private final boolean keepsParents;
    private final LineMeters meters;

    private KeyedLocks(Core core, String base, String label, boolean keepsParents) {
        this.core = core;
        this.base = base;
        this.label = label;
        this.keepsParents = keepsParents;
        this.meters = metersOf(Role.MUTEX);
    }

    /** The locks under a base path, which should hold nothing else. Nothing is sent until one is used. */
    public static KeyedLocks of(SessionManager session, String base) {
        Core core = Core.of(session);
        return new KeyedLocks(core, Paths.checked(base), core.settings().clientName(), false);
    }

    /** The same locks, whose holds show this label to others. It may take up to 1,024 bytes. */
    public KeyedLocks withLabel(String label) {
        return new KeyedLocks(core, base, Limits.checkedLabel(label), keepsParents);
    }

    /**
     * The same locks, which leave each key's node for the server to reap. Use it where Curator or kazoo lock the same keys:
     * they may fail if that node vanishes often.
     */
    public KeyedLocks keepParents() {
        return new KeyedLocks(core, base, label, true);
    }

    /** The base path. */
    public String path() {
        return base;
    }

    /**
     * The lock on a key.
     *
     * @throws InvalidInputException if the key is null, empty or holds half of a surrogate pair
     * @throws LimitExceededException if it is too long
     */
    public FairLock forKey(String key) {
        return new FairLock(core, lineOf(key), Role.MUTEX, label, meters);
    }

    /** The locks on one or more keys, taken together without deadlock. A key that is named twice counts once. */
    public MultiLock forKeys(Collection<String> keys) {
        return MultiLock.of(keys.stream().distinct().map(this::forKey).toList());
    }

    /** The read-write lock on a key, which is checked as by {@link #forKey}. */
    public FairReadWriteLock readWriteForKey(String key) {
        LinePath line = lineOf(key);
        return new FairReadWriteLock(
                new FairLock(core, line, Role.READER, label, metersOf(Role.READER)),
                new FairLock(core, line, Role.WRITER, label, metersOf(Role.WRITER)));
    }

    /** The keys that anyone holds or waits for, sorted, as they were given. {@link FairLock#participants} tells who. */
    public List<String> keys(Duration timeout) throws InterruptedException {
        return KeyNodes.inUse(new BlockingClient(core, Deadline.after(timeout)).synced(), base).stream()
                .map(KeyNodes.InUse::key)
                .toList();
    }

    private LinePath lineOf(String key) {
        LinePath line = KeyNodes.line(base, key);
        return keepsParents ? line.keepingParent() : line;
    }

    private LineMeters metersOf(Role role) {
        return LineMeters.ofKeys(core, base, FairLock.kindTag(role));
    }

    @Override
    public String toString() {
        return "KeyedLocks[" + base + "]";
    }
}
