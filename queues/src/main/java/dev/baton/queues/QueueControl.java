package dev.baton.queues;

import dev.baton.session.IncompatibleException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.OutcomeUnknownException;
import java.time.Duration;
import java.util.List;

/**
 * What an operator does to a queue. It acts on the stored queue, and so on every client. Each call works on any backlog in
 * bounded memory. After an {@link OutcomeUnknownException} or a crash a change may be partly done, and is safe to repeat.
 * Thread-safe, and not for users to implement.
 */
public interface QueueControl {
    /**
     * Has every consumer and poller claim nothing more. Items that are claimed already may still run, and puts go on.
     *
     * @throws IncompatibleException naming a consumer of Baton 0.1, which would ignore the pause; nothing was changed
     */
    void pause(Duration timeout) throws InterruptedException;

    void resume(Duration timeout) throws InterruptedException;

    boolean isPaused(Duration timeout) throws InterruptedException;

    /**
     * Reads items without claiming them or using an attempt. Ready items come in the order of their delivery, partition by
     * partition, delayed ones as they fall due, and those in flight by how long they have been held. It is no snapshot: an
     * item that is moving may be missed.
     *
     * @param limit from 1 to 10,000; fewer are returned once they take 16 MiB
     */
    List<QueuedItem> peek(ItemState state, int limit, Duration timeout) throws InterruptedException;

    /** The consumers and polling instances that are registered now, busy or idle. */
    List<ConsumerInfo> consumers(Duration timeout) throws InterruptedException;

    /**
     * Deletes one ready or delayed item, and frees its place and its de-duplication id. This may read the whole queue;
     * {@link WorkQueue#cancel} does not.
     *
     * @return true if the item will not run again; false if it is in flight or was not found
     */
    boolean remove(String id, Duration timeout) throws InterruptedException;

    /**
     * Removes the items that are ready or delayed now, as {@link #remove} does, and returns how many. Items in flight and dead
     * letters stay. Items that are put meanwhile may stay or go.
     */
    long purge(Duration timeout) throws InterruptedException;

    /**
     * Deletes the queue, with its settings, items and dead letters. Its consumers stop with an error. A later put makes it
     * again, so stop the producers first. Does nothing if there is no such queue.
     */
    void delete(Duration timeout) throws InterruptedException;

    /**
     * Changes stored settings. Clients that have the queue open take them up, whatever their builders say. One that opens
     * it later with another value is refused, unless it has {@link WorkQueue.Builder#acceptStoredSettings}.
     *
     * @return the settings as they are now
     * @throws InvalidInputException if it sets a capacity and the queue has none
     * @throws IncompatibleException naming a client of Baton 0.1, which would ignore the change; nothing was changed
     */
    QueueSettings updateSettings(SettingsUpdate update, Duration timeout) throws InterruptedException;
}
