package dev.baton.locks;

import static java.util.Objects.requireNonNull;

import dev.baton.session.DeadlineExceededException;
import dev.baton.session.Grant;
import dev.baton.session.GrantLostException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.Participant;
import dev.baton.session.ReleaseOutcome;
import dev.baton.session.SessionManager;
import dev.baton.session.internal.client.BlockingClient;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.line.Contender;
import dev.baton.session.internal.line.ContenderName;
import dev.baton.session.internal.line.LineListing;
import dev.baton.session.internal.line.LineMeters;
import dev.baton.session.internal.line.LinePath;
import dev.baton.session.internal.line.NamedHolder;
import dev.baton.session.internal.line.Role;
import dev.baton.session.internal.line.Waiters;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Text;
import dev.baton.session.internal.wire.Limits;
import dev.baton.session.internal.wire.Paths;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Lock;

/**
 * A lock that is granted in the order of arrival, across threads and processes. A hold ends before the next begins, and
 * its holder can tell: see {@link Grant}.
 *
 * <p>Every acquisition is its own contender, so the lock is not re-entrant; {@link #asLock()} is. A line takes 10,000
 * contenders. On one path, this lock and Curator's {@code InterProcessMutex} exclude each other.
 *
 * <p>Immutable, thread-safe and cheap to make.
 */
public final class FairLock {
    private final Core core;
    private final LinePath line;
    private final String path;
    private final Role role;
    private final String label;
    private final LineMeters meters;

    FairLock(Core core, LinePath line, Role role, String label, LineMeters meters) {
        this.core = core;
        this.line = line;
        this.path = line.path();
        this.role = role;
        this.label = label;
        this.meters = meters;
    }

    /** The lock at the path. Nothing is sent until it is used. For a lock on each order or account, see {@link KeyedLocks}. */
    public static FairLock of(SessionManager session, String path) {
        return of(session, path, Role.MUTEX);
    }

    static FairLock of(SessionManager session, String path, Role role) {
        Core core = Core.of(session);
        return new FairLock(
                core,
                LinePath.plain(Paths.checked(path)),
                role,
                core.settings().clientName(),
                LineMeters.of(core, "lock", path, kindTag(role)));
    }

    static Tags kindTag(Role role) {
        return Tags.of("kind", Text.tag(role));
    }

    /** The same lock, whose holds show this label to others. It may take up to 1,024 bytes. */
    public FairLock withLabel(String label) {
        return new FairLock(core, line, role, Limits.checkedLabel(label), meters);
    }

    /**
     * The same lock, which leaves the node at its path for the server to reap. Otherwise a node that this session made, and
     * that nobody else has used, is removed after three idle seconds.
     */
    public FairLock keepParents() {
        return new FairLock(core, line.keepingParent(), role, label, meters);
    }

    public String path() {
        return path;
    }

    /**
     * Waits in line for the lock. The timeout covers connecting too. On any failure the caller has left the line.
     *
     * @throws DeadlineExceededException naming the holder, if the lock was not granted in time
     * @throws GrantLostException if the place in line was lost to an expiry or an outside delete
     * @throws LimitExceededException if the line is full
     */
    public Hold acquire(Duration timeout) throws InterruptedException {
        return acquire(Deadline.after(timeout));
    }

    /**
     * Takes the lock only if nobody is ahead. Empty means busy.
     *
     * @throws DeadlineExceededException if ZooKeeper has not answered within 3 seconds
     */
    public Optional<Hold> tryAcquire() throws InterruptedException {
        refuseUpgrade();
        core.admission().awaitRoom(Deadline.after(Acquisition.TRY_LIMIT), path);
        return start(false).awaitIfFree().map(this::takenHere);
    }

    /**
     * Waits in line with no thread. Cancelling the future, or completing it as {@code orTimeout} does, leaves the line, and
     * a hold that comes too late for it is released. It fails as {@link #acquire} does.
     */
    public CompletableFuture<Hold> acquireAsync() {
        return Waiters.ifRoom(core, path, () -> start(true).forUser(hold -> hold));
    }

    /**
     * A view that is re-entrant by thread, session and path. After a loss, re-entry and {@code unlock} throw {@link
     * GrantLostException}; {@code unlock} still counts. A waiter that loses its place joins again. It has no conditions.
     *
     * <p>While connected, two calls wait up to 3 seconds for ZooKeeper's answer: {@code tryLock}, however short its time,
     * so that it gets a lock that is free; and the last {@code unlock}, so that others can see it on return.
     */
    public Lock asLock() {
        return new LockView(this);
    }

    /** The holders and then the waiters, in order. */
    public List<Participant> participants(Duration timeout) throws InterruptedException {
        return LineListing.list(new BlockingClient(core, Deadline.after(timeout)).synced(), path, Integer.MAX_VALUE);
    }

    /**
     * Asks one holder, in any process, to release. Its grant ends as if its node were deleted, but the node stays until it
     * has closed its hold, so its successor waits for its work to stop. A holder listens from its third second on.
     *
     * @param token as {@link #participants} shows it, so that a successor is never hit
     */
    public ReleaseOutcome askToRelease(long token, Duration timeout) throws InterruptedException {
        return NamedHolder.find(core, this::participants, token, timeout).ask();
    }

    /**
     * Deletes one holder's node, for when {@link #askToRelease} has not helped. Its successor starts at once, while its work
     * may go on: only a fencing token or {@link Grant#write} then keeps the two apart.
     *
     * @return false if nobody holds with that token
     */
    public boolean forceRelease(long token, Duration timeout) throws InterruptedException {
        return NamedHolder.find(core, this::participants, token, timeout).delete();
    }

    Hold acquire(Deadline deadline) throws InterruptedException {
        refuseUpgrade();
        core.admission().awaitRoom(deadline, path);
        return takenHere(start(true).await(deadline));
    }

    Acquisition<NodeHold> start(boolean waits) {
        Contender contender = Contender.join(core, line, role, "", label, waits);
        Acquisition<NodeHold> acquisition =
                new Acquisition<>(core, this::path, client -> LineListing.list(client, path, 1), contender.gone());
        acquisition.blockedWhen(contender.blocked());
        meters.track(contender, contender.granted());
        return acquisition.follow(
                contender.granted(), grant -> new NodeHold(grant, path, role, contender), meters, contender::leave);
    }

    /** Takes this read lock next to a hold on its write lock, ahead of every waiter. */
    Acquisition<NodeHold> startBeside(NodeHold writer) {
        Contender contender = requireNonNull(writer.contender());
        Acquisition<NodeHold> acquisition =
                new Acquisition<>(core, this::path, client -> List.of(), CompletableFuture.completedFuture(true));
        // With the writer's number, the read node blocks exactly those whom the writer blocks.
        DerivedGrant reader = new DerivedGrant(writer.grant(), Contender.FORMAT.wrap(label));
        core.loop().execute(() -> {
            contender.markDowngraded();
            reader.start(
                    Paths.child(
                            path,
                            ContenderName.prefix(core.uniqueId(), role)
                                    + String.format(
                                            Locale.ROOT,
                                            "%010d",
                                            contender.name().sequence())),
                    "The hold on " + path);
        });
        meters.track(contender, reader.granted);
        Runnable abandon = () -> core.loop().execute(reader::abandon);
        return acquisition.follow(reader.granted, grant -> new NodeHold(grant, path, role, null), meters, abandon);
    }

    /** Two readers that both wait to write would wait for each other for ever. */
    void refuseUpgrade() {
        if (isUpgrade()) {
            throw new InvalidInputException("Cannot take the write lock " + path
                    + " while this thread holds its read lock: release that first");
        }
    }

    boolean isUpgrade() {
        return role == Role.WRITER
                && HoldsByThread.of(core)
                        .anyOnThisThread(path, hold -> hold.role().isShared());
    }

    NodeHold takenHere(NodeHold hold) {
        HoldsByThread.of(core).add(hold);
        return hold;
    }

    Core core() {
        return core;
    }

    Role role() {
        return role;
    }

    @Override
    public String toString() {
        return "FairLock[" + path + (role == Role.MUTEX ? "" : ", " + Text.tag(role)) + "]";
    }
}
