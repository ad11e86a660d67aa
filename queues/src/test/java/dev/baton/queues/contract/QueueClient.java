package dev.baton.queues.contract;

import dev.baton.queues.Codec;
import dev.baton.queues.WorkQueue;
import java.util.concurrent.Future;

/** One client of an engine, with a connection of its own that a test can break. */
public interface QueueClient extends AutoCloseable {
    /** A builder for the current test's queue, which all of that test's clients share. */
    <T> WorkQueue.Builder<T> builder(Codec<T> codec);

    /** Cuts the client off with no farewell, as a kill would. Its claims are lost within a few seconds. */
    void crash();

    /** Ends a crash. The client finds out what it has lost, and carries on. */
    void recover();

    /** Lets the next put reach the store and loses its reply. The future completes once that has happened. */
    Future<?> loseNextPutReply();

    /** Has the store drop what has lapsed, where it otherwise does so only now and then. */
    default void dropLapsed() {}

    @Override
    void close();
}
