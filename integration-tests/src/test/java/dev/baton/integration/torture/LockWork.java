package dev.baton.integration.torture;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.baton.locks.FairLock;
import dev.baton.locks.FairReadWriteLock;
import dev.baton.locks.FairSemaphore;
import dev.baton.locks.Hold;
import dev.baton.queues.Ticket;
import dev.baton.queues.TurnQueue;
import dev.baton.session.Participant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** The recipes that stand in a line. Each method is one step of a {@link Work}. */
record LockWork(Context context) {
    static final String MUTEX = "mutex";
    static final String READ_WRITE = "read-write";
    static final String SEMAPHORE = "semaphore";
    static final String TURN = "turn";
    static final String COUNTER = "counter";

    private static final int PERMITS = 3;
    private static final int ALL_READERS = 1000;
    private static final long UNKNOWN = Long.MAX_VALUE;

    private interface Use {
        boolean of(Hold hold, long asked, long placed) throws Exception;
    }

    boolean mutex() throws Exception {
        return withLock(FairLock.of(context.session(), context.path(MUTEX)), new Holder(context, MUTEX, 1, 1)::keep);
    }

    boolean readWrite() throws Exception {
        FairReadWriteLock lock = FairReadWriteLock.of(context.session(), context.path(READ_WRITE));
        Holder reader = new Holder(context, READ_WRITE, 1, ALL_READERS);
        if (!context.oneIn(3)) {
            return withLock(lock.readLock(), reader::keep);
        }
        return withLock(lock.writeLock(), (write, asked, placed) -> {
            boolean held = new Holder(context, READ_WRITE, ALL_READERS, ALL_READERS).keep(write, asked, placed);
            if (context.oneIn(3)) {
                try (Hold read = lock.downgrade(write, context.timeout())) {
                    write.close();
                    reader.keep(read, asked, placed);
                }
            }
            return held;
        });
    }

    boolean semaphore() throws Exception {
        int permits = context.random().nextInt(1, PERMITS + 1);
        String label = UUID.randomUUID().toString();
        FairSemaphore semaphore = FairSemaphore.of(context.session(), context.path(SEMAPHORE), PERMITS)
                .withLabel(label);
        return inLine(
                () -> semaphore.acquireAsync(permits),
                () -> semaphore.participants(context.timeout()),
                label,
                new Holder(context, SEMAPHORE, permits, PERMITS)::keep);
    }

    boolean turn() throws Exception {
        long asked = System.nanoTime();
        try (Ticket ticket =
                TurnQueue.of(context.session(), context.path(TURN)).join(context.process(), context.timeout())) {
            long placed = System.nanoTime();
            return new Holder(context, TURN, 1, 1).keep(ticket.awaitTurn(context.timeout()), asked, placed);
        }
    }

    boolean counter() throws Exception {
        Holder holder = new Holder(context, COUNTER, 1, 1);
        return withLock(
                FairLock.of(context.session(), context.path(COUNTER)), (hold, asked, placed) -> holder.increment(hold));
    }

    private boolean withLock(FairLock lock, Use use) throws Exception {
        if (context.oneIn(2)) {
            String label = UUID.randomUUID().toString();
            return inLine(lock.withLabel(label)::acquireAsync, () -> lock.participants(context.timeout()), label, use);
        }
        long asked = System.nanoTime();
        try (Hold hold = context.oneIn(5) ? lock.tryAcquire().orElse(null) : lock.acquire(context.timeout())) {
            return hold != null && use.of(hold, asked, UNKNOWN);
        }
    }

    /** Looks at the line while it waits, to learn a time by which it had its place. */
    private boolean inLine(
            Supplier<CompletableFuture<Hold>> acquire, Callable<List<Participant>> line, String label, Use use)
            throws Exception {
        long session = context.sessionNumber();
        long asked = System.nanoTime();
        CompletableFuture<Hold> pending =
                acquire.get().orTimeout(context.timeout().toMillis(), MILLISECONDS);
        try {
            boolean listed = line.call().stream().anyMatch(each -> each.label().equals(label));
            long placed = System.nanoTime();
            Hold hold = pending.get();
            // A join whose reply was lost with its session starts again at the back.
            return use.of(hold, asked, listed && context.sessionNumber() == session ? placed : UNKNOWN);
        } finally {
            if (!pending.cancel(false) && !pending.isCompletedExceptionally()) {
                pending.join().close();
            }
        }
    }
}
