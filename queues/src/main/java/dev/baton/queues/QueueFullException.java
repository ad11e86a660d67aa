package dev.baton.queues;

import dev.baton.session.BatonException;

/** The queue stayed at its capacity for the whole timeout. The item was not stored. Slow down, or add consumers. */
public final class QueueFullException extends BatonException {
    private static final long serialVersionUID = 1L;

    public QueueFullException(String message) {
        super(message);
    }
}
