package dev.baton.queues.internal;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.baton.queues.Codec;
import dev.baton.session.BatonException;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Loop;
import dev.baton.session.internal.runtime.Text;
import io.micrometer.core.instrument.Counter;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What handlers and pollers share: claimed jobs wait here until they are started or given back, and each attempt's end
 * becomes an acknowledgement, a retry or a dead letter. The waiting jobs are guarded by this object's lock, so that
 * handlers can take them without a turn on the loop; all else is on the loop.
 */
abstract class Dispatcher<T> implements Intake {
    /** A job that could not be started for this long goes back, for a consumer that has time. */
    static final long PATIENCE = MILLISECONDS.toNanos(200);

    private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);
    private static final long WAITING_BYTES = 8 << 20;
    private static final int ERROR_CHARS = 2_000;

    /** What a queue instance gives each of its consumers. */
    record Context<T>(Host host, QueueOptions options, Codec<T> codec, Engine engine, QueueMeters meters) {}

    private record Waiting(Job job, long since) {}

    final Context<T> context;
    final Loop loop;
    /** Completes on the loop once stopping has begun and nothing runs. */
    final CompletableFuture<Void> quiet = new CompletableFuture<>();
    /** Completes on the loop once the feed has stopped too, with its error. */
    final CompletableFuture<Void> ended = new CompletableFuture<>();

    private final Deque<Waiting> waiting = new ArrayDeque<>();
    private long waitingBytes;
    private volatile boolean stopping;
    private @Nullable Feed feed;
    private boolean feedStopped;
    private @Nullable BatonException failure;
    private boolean patienceRunning;

    Dispatcher(Context<T> context) {
        this.context = context;
        this.loop = context.host().loop();
    }

    /** How many jobs it would like beyond those that it has. Under the lock. */
    abstract int shortfall(int waitingJobs);

    /** Jobs have arrived. */
    abstract void dispatch();

    /** Whether any attempt is still in users' hands. */
    abstract boolean isRunning();

    /** The attempt has run out of time, and has been counted as failed. */
    abstract void takenBack(Attempt<T> attempt);

    /** Jobs had to wait too long. */
    void fellBehind() {}

    /** Stopping has begun, with an error if the feed gave up. */
    void stopping(@Nullable BatonException error) {}

    final void start() {
        loop.execute(this::progress);
    }

    final Feed feed() {
        if (feed == null) {
            context.meters().queueUsed();
            feed = context.engine().feed(this);
        }
        return feed;
    }

    @Override
    public final synchronized int wanted() {
        return stopping || waitingBytes > WAITING_BYTES ? 0 : Math.max(0, shortfall(waiting.size()));
    }

    @Override
    public final void offer(List<Job> jobs) {
        long now = loop.now();
        synchronized (this) {
            for (Job job : jobs) {
                waiting.add(new Waiting(job, now));
                waitingBytes += job.item().bytes().length;
            }
        }
        offered();
    }

    @Override
    public final void offerFirst(Job job) {
        synchronized (this) {
            waiting.addFirst(new Waiting(job, loop.now()));
            waitingBytes += job.item().bytes().length;
        }
        offered();
    }

    private void offered() {
        if (stopping) {
            releaseWaiting();
            return;
        }
        dispatch();
        if (!patienceRunning) {
            checkPatience();
        }
    }

    private void checkPatience() {
        Waiting first;
        synchronized (this) {
            first = waiting.peek();
        }
        long left = first == null ? 0 : first.since() + PATIENCE - loop.now();
        patienceRunning = left > 0;
        if (patienceRunning) {
            loop.schedule(left, this::checkPatience);
        } else if (first != null) {
            fellBehind();
            releaseWaiting();
            feed().demandChanged();
        }
    }

    @Override
    public final void releaseWaiting() {
        List<Job> jobs;
        synchronized (this) {
            jobs = waiting.stream().map(Waiting::job).toList();
            waiting.clear();
            waitingBytes = 0;
        }
        if (!jobs.isEmpty()) {
            feed().release(jobs);
        }
    }

    /** Under the lock. */
    final int startable() {
        return stopping ? 0 : waiting.size();
    }

    /** Under the lock, and only if any job waits. */
    final Job peekJob() {
        return waiting.element().job();
    }

    /** Under the lock, and only if any job waits. */
    final Job nextJob() {
        Job job = waiting.remove().job();
        waitingBytes -= job.item().bytes().length;
        return job;
    }

    /** The job's item, or null if it has been made a dead letter instead. Runs users' code, so not on the loop. */
    final @Nullable T decode(Job job) {
        try {
            // A copy, since a retry stores the original again.
            return requireNonNull(context.codec().decode(job.item().bytes().clone()), "The codec returned null");
        } catch (Throwable e) {
            String error = "Cannot decode the item: " + describe(e);
            loop.execute(() -> bury(job, error));
            return null;
        }
    }

    /** On any thread. */
    final void begin(Attempt<T> attempt) {
        if (attempt.attempt() > 1) {
            context.meters().redeliveries.increment();
        }
        Duration limit = context.options().handlingLimit();
        if (limit != null) {
            attempt.timeLimit = loop.schedule(Deadline.nanos(limit), () -> {
                if (conclude(attempt, "Not handled within the limit of " + Text.of(limit), stored -> {})) {
                    takenBack(attempt);
                }
            });
        }
    }

    /** Stores an attempt's outcome, which is success if there is no error. False if it has one already. */
    final boolean conclude(Attempt<T> attempt, @Nullable String error, Job.Done done) {
        if (attempt.over) {
            return false;
        }
        attempt.over = true;
        attempt.timeLimit.close();
        QueueMeters meters = context.meters();
        meters.handling.record(loop.now() - attempt.startedAt, NANOSECONDS);
        Job job = attempt.job;
        if (error == null) {
            job.ack(counting(meters.acked, done));
        } else if (attempt.attempt() >= job.settings().maxAttempts()) {
            bury(job, error, done);
        } else {
            long delay = job.settings()
                    .backoff()
                    .nanosAfter(attempt.attempt(), context.host().random());
            job.retry(NANOSECONDS.toMillis(delay), counting(meters.retried, done));
        }
        return true;
    }

    @Override
    public final void bury(Job job, String error) {
        bury(job, error, stored -> {});
    }

    private void bury(Job job, String error, Job.Done done) {
        LOG.warn(
                "Item {} of {} becomes a dead letter: {}",
                job.item().id(),
                context.options().path(),
                Text.quote(error));
        job.bury(error.substring(0, Math.min(error.length(), ERROR_CHARS)), counting(context.meters().dead, done));
    }

    private Job.Done counting(Counter outcome, Job.Done done) {
        return error -> {
            (error == null ? outcome : context.meters().lost).increment();
            done.accept(error);
        };
    }

    /** Calls users' code, so not on the loop. */
    static String describe(Throwable error) {
        try {
            Throwable cause = error.getCause();
            return cause == null ? String.valueOf(error.toString()) : error + "; caused by " + cause;
        } catch (RuntimeException unprintable) {
            return error.getClass().getName();
        }
    }

    /** On any thread. */
    public final void stop() {
        stopping = true;
        loop.execute(() -> {
            stopping(failure);
            releaseWaiting();
            progress();
        });
    }

    @Override
    public final void stopped(@Nullable BatonException error) {
        feedStopped = true;
        failure = error;
        if (error != null) {
            LOG.error("A consumer of {} has stopped: {}", context.options().path(), error.getMessage());
        }
        stop();
    }

    /** To be called whenever an attempt has left users' hands. */
    final void progress() {
        if (stopping && !isRunning() && quiet.complete(null) && !feedStopped) {
            feed().close();
        }
        if (!feedStopped) {
            feed().demandChanged();
        } else if (quiet.isDone() && failure != null) {
            ended.completeExceptionally(failure);
        } else if (quiet.isDone()) {
            ended.complete(null);
        }
    }

    final boolean isStopping() {
        return stopping;
    }

    /** Whether the calling thread is inside one of its handlers. */
    boolean runsCaller() {
        return false;
    }

    /** Stops them and waits, as {@link dev.baton.queues.QueueConsumer#close} promises. Not on the loop. */
    static void closeAll(List<? extends Dispatcher<?>> consumers) {
        consumers.forEach(Dispatcher::stop);
        // A handler cannot wait for itself, nor for another that may be waiting for it in the same way.
        if (consumers.stream().anyMatch(Dispatcher::runsCaller)) {
            return;
        }
        try {
            for (Dispatcher<?> consumer : consumers) {
                Deadline.never().await(consumer.quiet);
                Deadline.after(EngineQueue.CLOSE_LIMIT).await(consumer.ended);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
