package dev.baton.queues.internal;

import static java.util.Objects.requireNonNull;

import dev.baton.queues.DeadLetter;
import dev.baton.queues.DeadLetters;
import dev.baton.queues.IncompletePutException;
import dev.baton.queues.QueueFullException;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.internal.runtime.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The {@link DeadLetters} of every engine. These are operators' commands, so they simply block.
 *
 * @param <E> what tells the engine where a letter is
 */
public abstract class EngineDeadLetters<E> implements DeadLetters {
    /** Takes a few letters at a time. */
    protected interface Visitor<E> {
        void visit(List<E> entries) throws InterruptedException;
    }

    private interface Action<E> {
        /** Returns for how many of the entries it was done. */
        long on(List<E> entries, Deadline deadline) throws InterruptedException;
    }

    private final Outbox outbox;
    private final String path;

    protected EngineDeadLetters(Outbox outbox, String path) {
        this.outbox = outbox;
        this.path = path;
    }

    protected abstract List<StoredDeadLetter> oldest(int limit, Deadline deadline) throws InterruptedException;

    /** Shows where the letter with the id may be, or with no id the letters that are there now, oldest first. */
    protected abstract void find(@Nullable String id, Visitor<E> visitor, Deadline deadline)
            throws InterruptedException;

    /** A {@link #moveBack} for each of the letters that is still there. */
    protected abstract List<Put> moves(List<E> entries, Deadline deadline) throws InterruptedException;

    /** Returns how many were still there. */
    protected abstract long delete(List<E> entries, Deadline deadline) throws InterruptedException;

    protected static Put moveBack(StoredDeadLetter letter, String source) {
        return Put.move(letter.item().withAttempts(0).withLastError(""), source);
    }

    @Override
    public final List<DeadLetter> list(int limit, Duration timeout) throws InterruptedException {
        if (limit < 1) {
            throw new InvalidInputException("The limit must be at least 1, not " + limit);
        }
        return List.copyOf(oldest(limit, Deadline.after(timeout)));
    }

    @Override
    public final boolean requeue(String id, Duration timeout) throws InterruptedException {
        return change(asStored(id), this::putBack, timeout) > 0;
    }

    @Override
    public final long requeueAll(Duration timeout) throws InterruptedException {
        return change(null, this::putBack, timeout);
    }

    @Override
    public final boolean purge(String id, Duration timeout) throws InterruptedException {
        return change(asStored(id), this::delete, timeout) > 0;
    }

    @Override
    public final long purgeAll(Duration timeout) throws InterruptedException {
        return change(null, this::delete, timeout);
    }

    private static String asStored(String id) {
        return requireNonNull(id, "id").strip().toLowerCase(Locale.ROOT);
    }

    private long change(@Nullable String id, Action<E> action, Duration timeout) throws InterruptedException {
        Deadline deadline = Deadline.after(timeout);
        AtomicLong done = new AtomicLong();
        try {
            find(id, entries -> done.addAndGet(action.on(entries, deadline)), deadline);
        } catch (IncompletePutException | DeadlineExceededException | QueueFullException e) {
            if (done.get() == 0 && !(e instanceof IncompletePutException)) {
                throw e;
            }
            throw new OutcomeUnknownException(
                    "Only some of the dead letters of " + path + " were done; repeat the call. " + e.getMessage(), e);
        }
        return done.get();
    }

    private long putBack(List<E> entries, Deadline deadline) throws InterruptedException {
        List<Put> moves = moves(entries, deadline);
        return moves.isEmpty()
                ? 0
                : outbox.store(moves, deadline).stream()
                        .filter(id -> !id.isEmpty())
                        .count();
    }
}
