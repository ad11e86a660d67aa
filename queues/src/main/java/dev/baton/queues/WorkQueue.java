package dev.baton.queues;

import dev.baton.queues.internal.QueueBuilder;
import dev.baton.queues.internal.zk.ZooKeeperEngine;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.IncompatibleException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.SessionManager;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.wire.Paths;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/**
 * A durable first-in, first-out queue of work. A put that returned is stored once, and is delivered until it is
 * acknowledged or becomes a dead letter.
 *
 * <p>Delivery is at least once: an item comes back if its consumer dies before the acknowledgement is stored, so handlers
 * must tolerate repeats. Items are handed out in order but run in parallel, and a retry goes to the back. Use {@link
 * Builder#partitions} where items must also finish in order.
 *
 * <p>Thread-safe; share one instance, since puts that arrive together are stored together. Handlers and the stages of
 * futures run on the callback executor, never on the store's own threads. Not for users to implement.
 *
 * @param <T> the type of the items
 */
public interface WorkQueue<T> extends AutoCloseable {
    /** The largest encoded item: 500 KiB. */
    int MAX_ITEM_BYTES = 500 << 10;

    /** The most levels of priority that a queue can have. */
    int MAX_PRIORITIES = 10;

    /**
     * Starts describing a queue on ZooKeeper.
     *
     * @throws InvalidInputException if the path is illegal
     */
    static <T> Builder<T> builder(SessionManager session, String path, Codec<T> codec) {
        return new QueueBuilder<>(Paths.checked(path), codec, ZooKeeperEngine.on(Core.of(session)));
    }

    /** As {@link #put(Object, PutOptions, Duration)}, with {@link PutOptions#NONE}. */
    default String put(T item, Duration timeout) throws InterruptedException {
        return put(item, PutOptions.NONE, timeout);
    }

    /**
     * Stores an item behind this instance's earlier ones. After an interrupt it may or may not be stored.
     *
     * @return the item's id, or the first item's if its de-duplication id makes it a repeat
     * @throws QueueFullException if the queue stayed at its capacity; the item is not stored
     * @throws DeadlineExceededException if the store was out of reach; the item is not stored
     * @throws OutcomeUnknownException if the item was sent and no answer came; it is stored once, ahead of this
     *     instance's later puts, or not at all
     * @throws LimitExceededException if it is larger than {@link #MAX_ITEM_BYTES}, or the queue remembers as many
     *     de-duplication ids as it may
     * @throws InvalidInputException if the codec refuses it, or it has a key, a priority or a de-duplication id that the
     *     queue was not made for
     */
    String put(T item, PutOptions options, Duration timeout) throws InterruptedException;

    /**
     * As {@link #put}, and also says whether it was a repeat.
     *
     * @throws InvalidInputException if the options have no de-duplication id
     */
    PutResult putIfAbsent(T item, PutOptions options, Duration timeout) throws InterruptedException;

    /** As {@link #putAsync(Object, PutOptions)}, with {@link PutOptions#NONE}. */
    default CompletableFuture<String> putAsync(T item) {
        return putAsync(item, PutOptions.NONE);
    }

    /**
     * As {@link #put}, without waiting; every error comes through the future. It stays open while the queue is full or
     * the store is out of reach. Cancelling it, or {@code orTimeout}, withdraws the item unless it has been sent.
     *
     * <p>It fails with {@link LimitExceededException} while 32 MiB of this instance's puts are waiting.
     */
    CompletableFuture<String> putAsync(T item, PutOptions options);

    /** As {@link #putAll(Collection, PutOptions, Duration)}, with {@link PutOptions#NONE}. */
    default List<String> putAll(Collection<? extends T> items, Duration timeout) throws InterruptedException {
        return putAll(items, PutOptions.NONE, timeout);
    }

    /**
     * Stores items in order. All are encoded and checked before any is sent, but they are not one transaction.
     *
     * @return their ids
     * @throws InvalidInputException if the options have a de-duplication id, which names one item
     * @throws IncompletePutException if only the first few are known to be stored; otherwise as {@link #put}
     */
    List<String> putAll(Collection<? extends T> items, PutOptions options, Duration timeout)
            throws InterruptedException;

    /**
     * Deletes an item that is still waiting out the delay that it was put with, and frees its place and its de-duplication
     * id. The cost does not grow with the backlog.
     *
     * @return true if the item will never run; false if it may run or has run, or was cancelled before
     * @throws OutcomeUnknownException if it was sent and no answer came in time
     */
    boolean cancel(String id, Duration timeout) throws InterruptedException;

    /**
     * Starts handling items in the background, and carries on across lost connections and sessions. Its threads are daemons,
     * so a program that does nothing else must wait, as for {@link QueueConsumer#whenStopped}.
     *
     * @param concurrency how many handlers may run at a time, from 1 to 10,000
     * @throws LimitExceededException if this instance has 10,000 consumers
     */
    QueueConsumer consume(int concurrency, Handler<T> handler);

    /**
     * As {@link #consume}, for a handler that does not block.
     *
     * @param concurrency how many stages may be unfinished at a time, from 1 to 10,000
     */
    QueueConsumer consumeAsync(int concurrency, AsyncHandler<T> handler);

    /**
     * Takes the next item, which the caller must acknowledge or retry. Taking one needs a few round trips, so a timeout
     * shorter than that can miss an item that is there.
     *
     * @return empty if none could be taken in time
     */
    Optional<PolledDelivery<T>> poll(Duration timeout) throws InterruptedException;

    /**
     * As {@link #poll}, but it waits only for the store's answer, and not for an item to arrive.
     *
     * @return empty if no item could be claimed
     * @throws DeadlineExceededException if the store has not answered in time
     */
    Optional<PolledDelivery<T>> tryPoll(Duration timeout) throws InterruptedException;

    /**
     * Counts the items now in the store. It never creates the queue, and one that has not been created yet is empty.
     *
     * @throws IncompatibleException if the queue has been deleted since this instance used it
     */
    QueueStats stats(Duration timeout) throws InterruptedException;

    /**
     * The settings that are stored with the queue. Like a first put or consumer, this creates the queue if need be, so it also serves
     * to fail early.
     *
     * @throws IncompatibleException if they differ from the builder's, or the store cannot support them
     */
    QueueSettings settings(Duration timeout) throws InterruptedException;

    /** The items that have been given up on. Nothing is sent until it is used. */
    DeadLetters deadLetters();

    /** Pausing, peeking, purging and the like. Nothing is sent until it is used. */
    QueueControl control();

    /**
     * Closes this instance's consumers, counts its unsettled polled deliveries as failed attempts, and gives waiting puts
     * up to 5 seconds. Called from one of its handlers, it does not wait for any handler. The stored queue stays. Safe to
     * repeat.
     */
    @Override
    void close();

    /**
     * The options of a queue. Each setter refuses a bad value at once. Not thread-safe, and not for users to implement.
     *
     * <p>The first client stores the {@link QueueSettings} with the queue. Later clients take the stored value of each one
     * that they leave unset, and are refused with an {@link IncompatibleException} if they set another. {@link
     * QueueControl#updateSettings} changes some of them later.
     *
     * @param <T> the type of the items
     */
    interface Builder<T> {
        /**
         * Makes the queue ordered, with 1 to 128 partitions. Each runs one item at a time across all consumers and retries
         * it in place, and all items of one key share a partition.
         */
        Builder<T> partitions(int count);

        /**
         * Gives the queue 1 to 10 levels of priority, from 0, the default, up to the most urgent. Each level is first in,
         * first out, and is served only while no higher one has an item ready. Not with {@link #partitions}.
         */
        Builder<T> priorities(int levels);

        /**
         * How long after a put its {@link PutOptions#withDeduplicationId de-duplication id} stays taken, whether or not the
         * item has been handled: up to 366 days. Without a window, a put with such an id is refused.
         */
        Builder<T> deduplicationWindow(Duration window);

        /**
         * How many de-duplication ids the queue remembers at most: 1,000,000 by default. None is forgotten early, so at the
         * limit a put with a new one is refused.
         */
        Builder<T> deduplicationLimit(int ids);

        /** The most items that may be ready, in flight or delayed; one deleted by hand may still count. No limit by default. */
        Builder<T> capacity(int items);

        /** How often an item is tried before it becomes a dead letter: 10 by default. */
        Builder<T> maxAttempts(int attempts);

        /** The wait before a retry, which doubles up to the longest, less up to half at random: 1 s to 1 min by default. */
        Builder<T> backoff(Duration first, Duration longest);

        /** How long dead letters are kept: for ever by default. On ZooKeeper this needs TTL nodes. */
        Builder<T> deadLetterRetention(Duration retention);

        /**
         * Takes an item back from a handler or poller of this instance that has had it for this long. That counts as a
         * failed attempt, and a blocking handler is interrupted. There is no limit by default, and it is not stored.
         */
        Builder<T> handlingLimit(Duration limit);

        /**
         * Takes the stored attempts, backoff, capacity and retention even where this builder sets others, which then serve
         * only to create the queue. With this, clients of two versions can run together while such a setting is changed.
         */
        Builder<T> acceptStoredSettings();

        /** Never creates the queue. Using one that does not exist fails with {@link InvalidInputException}. */
        Builder<T> mustExist();

        /**
         * Returns at once. The store is first contacted on first use.
         *
         * @throws InvalidInputException if it has both priorities and partitions
         */
        WorkQueue<T> build();
    }

    /**
     * Handles one item, and may block. For users to implement.
     *
     * @param <T> the type of the items
     */
    @FunctionalInterface
    interface Handler<T> {
        /**
         * Returning acknowledges the item. Throwing counts as a failed attempt, unless a {@link DoNotRetryException} or a
         * {@link RetryLaterException} says otherwise.
         */
        void handle(Delivery<T> delivery) throws Exception;
    }

    /**
     * Starts handling one item. Calls come one at a time, so it must not block. For users to implement.
     *
     * @param <T> the type of the items
     */
    @FunctionalInterface
    interface AsyncHandler<T> {
        /** A stage that completes acknowledges the item. One that fails, or throwing, counts as it does for a {@link Handler}. */
        CompletionStage<?> handle(Delivery<T> delivery) throws Exception;
    }
}
