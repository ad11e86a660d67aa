package dev.baton.queues;

import static java.util.Objects.requireNonNull;

import dev.baton.session.DeadlineExceededException;
import dev.baton.session.Grant;
import dev.baton.session.GrantLostException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.Participant;
import dev.baton.session.ReleaseOutcome;
import dev.baton.session.SessionManager;
import dev.baton.session.internal.client.BlockingClient;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.line.Contender;
import dev.baton.session.internal.line.LineListing;
import dev.baton.session.internal.line.LineMeters;
import dev.baton.session.internal.line.NamedHolder;
import dev.baton.session.internal.line.Role;
import dev.baton.session.internal.line.Waiters;
import dev.baton.session.internal.recipe.ForwardingGrant;
import dev.baton.session.internal.recipe.LeasedGrant;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Text;
import dev.baton.session.internal.wire.Limits;
import dev.baton.session.internal.wire.Paths;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A FIFO queue of live participants, who each get a turn in the order that they joined. A turn ends before the next
 * begins. A participant's place lasts only as long as its session; for work that must outlive a process, use a work
 * queue.
 *
 * <p>It takes 10,000 participants. Immutable, thread-safe and cheap to make.
 */
public final class TurnQueue {
    /** Work for one turn. Users implement it, usually as a lambda. */
    @FunctionalInterface
    public interface Task<T extends @Nullable Object> {
        /** Long work should check that the turn is still valid, or fence its writes with the token. */
        T run(Grant turn) throws Exception;
    }

    final Core core;
    final String path;
    final LineMeters meters;

    private TurnQueue(Core core, String path) {
        this.core = core;
        this.path = path;
        this.meters = LineMeters.of(core, "turn", path, Tags.empty());
    }

    /** The queue at the path. Nothing is sent until it is used. */
    public static TurnQueue of(SessionManager session, String path) {
        return new TurnQueue(Core.of(session), Paths.checked(path));
    }

    /**
     * Takes the last place, and returns once it has it. Close the ticket to leave.
     *
     * @param label what others see in a listing, up to 1,024 bytes
     * @throws DeadlineExceededException if ZooKeeper has not answered in time; no place is kept
     * @throws LimitExceededException if the queue is full
     */
    public Ticket join(String label, Duration timeout) throws InterruptedException {
        Deadline deadline = Deadline.after(timeout);
        core.admission().awaitRoom(deadline, path);
        Contender contender = enter(label);
        boolean placed = false;
        try {
            deadline.valueOf(contender.placed(), () -> {
                meters.timedOut();
                return new DeadlineExceededException("Could not join " + path + " within " + deadline
                        + "; the session is " + Text.tag(core.state()));
            });
            placed = true;
            return new Ticket(this, label, contender);
        } finally {
            if (!placed) {
                contender.leave();
            }
        }
    }

    /**
     * Joins, runs the task on the callback executor when its turn comes, and leaves when it returns. No thread waits
     * meanwhile. Cancelling the future leaves the queue, but does not stop a task that has started.
     *
     * @return the task's result or what it threw, or a {@link GrantLostException} if the place was lost before it ran
     */
    public <T extends @Nullable Object> CompletableFuture<T> submit(String label, Task<T> task) {
        requireNonNull(task, "task");
        Limits.checkedLabel(label);
        return Waiters.ifRoom(core, path, () -> runInTurn(enter(label), task));
    }

    private <T extends @Nullable Object> CompletableFuture<T> runInTurn(Contender contender, Task<T> task) {
        CompletableFuture<T> result = new CompletableFuture<>();
        AtomicBoolean decided = new AtomicBoolean();
        Futures.onDone(result, () -> {
            if (decided.compareAndSet(false, true)) {
                contender.leave();
            }
        });
        Futures.onDone(
                contender.granted(),
                turn -> core.admission().deliver(() -> {
                    if (decided.compareAndSet(false, true)) {
                        run(task, turn, result);
                    }
                }),
                error -> core.admission().deliver(() -> result.completeExceptionally(error)));
        return result;
    }

    /** Whose turn it is, and then who waits, in order. */
    public List<Participant> participants(Duration timeout) throws InterruptedException {
        return LineListing.list(new BlockingClient(core, Deadline.after(timeout)).synced(), path, Integer.MAX_VALUE);
    }

    /**
     * Asks the one whose turn has this token to give way. Its turn ends as if its node were deleted, but the next waits until
     * it has closed its ticket or its task has returned. It listens from the third second of its turn on.
     */
    public ReleaseOutcome askToRelease(long token, Duration timeout) throws InterruptedException {
        return NamedHolder.find(core, this::participants, token, timeout).ask();
    }

    /**
     * Deletes the node of the turn with this token, for when {@link #askToRelease} has not helped. The next turn starts at
     * once, while the work of this one may go on.
     *
     * @return false if no turn has that token
     */
    public boolean forceRelease(long token, Duration timeout) throws InterruptedException {
        return NamedHolder.find(core, this::participants, token, timeout).delete();
    }

    Contender enter(String label) {
        Contender contender = Contender.join(core, path, Role.TURN, Limits.checkedLabel(label), true);
        meters.track(contender, contender.granted());
        return contender;
    }

    private static <T extends @Nullable Object> void run(Task<T> task, LeasedGrant turn, CompletableFuture<T> result) {
        T value;
        try {
            if (!turn.isValid()) {
                throw turn.lost();
            }
            value = task.run(new ForwardingGrant(turn));
        } catch (Throwable e) {
            turn.release();
            result.completeExceptionally(e);
            return;
        }
        // Before the result, whose stages may take long or join again.
        turn.release();
        result.complete(value);
    }

    @Override
    public String toString() {
        return "TurnQueue[" + path + "]";
    }
}
