package dev.baton.spring;

import dev.baton.queues.Codec;
import dev.baton.queues.WorkQueue;
import dev.baton.session.InvalidInputException;
import org.springframework.core.ParameterizedTypeReference;

/**
 * The application's work queues, by name. Producers and {@link QueueListener} methods take a queue's store and settings
 * from the same properties, {@code baton.queues.<name>.*}.
 *
 * <p>Items are encoded by the application's {@link Codec} bean for their type, if it has one. Otherwise text and bytes are
 * stored as they are, and anything else as JSON.
 *
 * <p>Thread-safe, and it does no I/O. The queues are shared and close with the application, so their own {@code close}
 * does nothing. Not for users to implement.
 */
public interface Queues {
    /**
     * The queue of this name.
     *
     * @throws InvalidInputException if the name is not one node's
     */
    <T> WorkQueue<T> get(String name, Class<T> type);

    /** As {@link #get(String, Class)}, for a generic type such as {@code List<Mail>}. */
    <T> WorkQueue<T> get(String name, ParameterizedTypeReference<T> type);
}
