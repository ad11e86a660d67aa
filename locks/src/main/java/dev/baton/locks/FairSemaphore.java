package dev.baton.locks;

import dev.baton.session.IncompatibleException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.Participant;
import dev.baton.session.ReleaseOutcome;
import dev.baton.session.SessionManager;
import dev.baton.session.internal.client.BlockingClient;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.line.ContenderName;
import dev.baton.session.internal.line.LineListing;
import dev.baton.session.internal.line.LineMeters;
import dev.baton.session.internal.line.NamedHolder;
import dev.baton.session.internal.line.Role;
import dev.baton.session.internal.line.Waiters;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.wire.Limits;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/**
 * A limited number of permits, granted in the order of arrival. A caller gets all that it asks for at once, so callers
 * cannot deadlock on parts, and a large request is not starved by small ones.
 *
 * <p>The first user stores the limit, up to 10,000. Using the semaphore with another limit throws {@link
 * IncompatibleException}, until the path has fallen idle and been reaped. Holds overlap, so their tokens order them but
 * fence nothing.
 *
 * <p>Immutable, thread-safe and cheap to make. Its methods wait and fail as those of {@link FairLock} do.
 */
public final class FairSemaphore {
    private static final int HOLDERS_NAMED = 3;

    private final Core core;
    private final String path;
    private final int limit;
    private final String label;
    private final LineMeters meters;

    private FairSemaphore(Core core, String path, int limit, String label) {
        this.core = core;
        this.path = path;
        this.limit = limit;
        this.label = label;
        this.meters = LineMeters.of(core, "lock", path, Tags.of("kind", "semaphore"));
    }

    /** The semaphore at the path. Nothing is sent until it is used. */
    public static FairSemaphore of(SessionManager session, String path, int limit) {
        Paths.checked(path);
        if (limit < 1 || limit > Limits.CONTENDERS) {
            throw new InvalidInputException("The limit of the semaphore " + path + " must be from 1 to "
                    + Limits.CONTENDERS + ", not " + limit);
        }
        Core core = Core.of(session);
        return new FairSemaphore(core, path, limit, core.settings().clientName());
    }

    /** The limit of the semaphore at the path, or empty if none is stored there. For tools that browse a tree. */
    public static OptionalInt limitAt(SessionManager session, String path, Duration timeout)
            throws InterruptedException {
        return new BlockingClient(Core.of(session), Deadline.after(timeout))
                .synced().read(new Request.GetData(Paths.checked(path), false)).stream()
                        .filter(node -> PermitAcquisition.LIMIT.matches(node.data()))
                        .map(node -> PermitAcquisition.LIMIT
                                .unwrapText(path, node.data())
                                .strip())
                        .filter(limit -> limit.matches("\\d{1,9}"))
                        .mapToInt(Integer::parseInt)
                        .findAny();
    }

    /** The same semaphore, whose holds show this label to others. */
    public FairSemaphore withLabel(String label) {
        return new FairSemaphore(core, path, limit, Limits.checkedLabel(label));
    }

    /** Waits for one permit. */
    public Hold acquire(Duration timeout) throws InterruptedException {
        return acquire(1, timeout);
    }

    public Hold acquire(int permits, Duration timeout) throws InterruptedException {
        Deadline deadline = Deadline.after(timeout);
        core.admission().awaitRoom(deadline, path);
        return start(permits, true).await(deadline);
    }

    /** Takes one permit if it is free. */
    public Optional<Hold> tryAcquire() throws InterruptedException {
        return tryAcquire(1);
    }

    /** Takes the permits if they are free once everyone ahead has been served. */
    public Optional<Hold> tryAcquire(int permits) throws InterruptedException {
        core.admission().awaitRoom(Deadline.after(Acquisition.TRY_LIMIT), path);
        return start(permits, false).awaitIfFree();
    }

    /** Waits for one permit with no thread. */
    public CompletableFuture<Hold> acquireAsync() {
        return acquireAsync(1);
    }

    public CompletableFuture<Hold> acquireAsync(int permits) {
        return Waiters.ifRoom(core, path, () -> start(permits, true).forUser(hold -> hold));
    }

    /** The holders and then the waiters, in order. */
    public List<Participant> participants(Duration timeout) throws InterruptedException {
        BlockingClient client = new BlockingClient(core, Deadline.after(timeout)).synced();
        // The waiters first: one that is served in between then shows twice rather than not at all, and can be dropped.
        List<String> waiting = LineListing.names(client, path).stream()
                .map(ContenderName::name)
                .toList();
        List<String> holding = client.children(PermitNames.directory(path));
        Set<String> served = holding.stream().map(PermitNames::idOf).collect(Collectors.toSet());
        List<Participant> all = new ArrayList<>(read(client, PermitNames.directory(path), holding, true));
        all.addAll(read(
                client,
                path,
                waiting.stream()
                        .filter(name -> !served.contains(PermitNames.idOf(name)))
                        .toList(),
                false));
        return List.copyOf(all);
    }

    /**
     * As {@link FairLock#askToRelease}, for all the permits of one hold.
     *
     * @param token as {@link #participants} shows it, which for permits is higher than the hold's own
     */
    public ReleaseOutcome askToRelease(long token, Duration timeout) throws InterruptedException {
        return NamedHolder.find(core, this::participants, token, timeout).ask();
    }

    /** As {@link FairLock#forceRelease}, for all the permits of one hold. */
    public boolean forceRelease(long token, Duration timeout) throws InterruptedException {
        return NamedHolder.find(core, this::participants, token, timeout).delete();
    }

    private static List<Participant> read(BlockingClient client, String parent, List<String> names, boolean hold)
            throws InterruptedException {
        List<String> paths = names.stream()
                .filter(name -> PermitNames.countOf(name) > 0)
                .map(name -> Paths.child(parent, name))
                .toList();
        return client.nodes(paths).entrySet().stream()
                .<Participant>map(node -> LineListing.Entry.of(node.getKey(), node.getValue(), hold, true))
                .sorted(Comparator.comparingLong(Participant::token))
                .toList();
    }

    private List<Participant> someHolders(BlockingClient client) throws InterruptedException {
        String directory = PermitNames.directory(path);
        return read(
                client,
                directory,
                client.children(directory).stream().limit(HOLDERS_NAMED).toList(),
                true);
    }

    Acquisition<Hold> start(int permits, boolean waits) {
        if (permits < 1 || permits > limit) {
            throw new InvalidInputException(
                    "The semaphore " + path + " gives from 1 to " + limit + " permits, not " + permits);
        }
        PermitAcquisition steps =
                PermitAcquisition.start(core, new PermitAcquisition.Order(path, limit, permits, label, waits));
        Acquisition<Hold> acquisition = new Acquisition<>(core, () -> path, this::someHolders, steps.contender.gone());
        meters.track(steps.contender, steps.granted);
        return acquisition.follow(
                steps.granted, grant -> new NodeHold(grant, path, Role.GATE, null), meters, steps::leave);
    }

    @Override
    public String toString() {
        return "FairSemaphore[" + path + ", " + limit + "]";
    }
}
