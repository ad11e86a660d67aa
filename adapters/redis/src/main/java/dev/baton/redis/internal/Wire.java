package dev.baton.redis.internal;

import dev.baton.session.internal.runtime.Loop;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;

/**
 * The network between a store and Redis: Lettuce, or the simulation's. Nothing here blocks. Results come on any thread, and
 * errors are Lettuce's.
 */
public interface Wire {
    interface Connection {
        CompletionStage<List<Object>> run(Script script, byte[][] keys, byte[][] arguments);

        /** Gives how many replicas have all that this socket wrote, once that is enough or the time is up. */
        CompletionStage<Long> waitForReplicas(int wanted, long millis);

        void close();
    }

    /** A subscription, which is made again after each reconnect. */
    interface Listening {
        CompletionStage<?> ping();
    }

    /**
     * A connection to all masters, which is kept up. A script on it may run more than once and out of order: unanswered
     * commands are repeated after a reconnect, a lost socket may still deliver, and redirects are followed one by one.
     */
    CompletionStage<Connection> connect();

    /** The address of the key's master, as far as is known. Only after a {@link #connect} has succeeded. */
    String masterOf(byte[] key);

    /** A connection to the key's master that runs each command at most once and in order, and fails for good with its socket. */
    CompletionStage<Connection> connectOnce(byte[] key);

    /**
     * Only after a {@link #connect} has succeeded.
     *
     * @param onSubscribed runs at first and after each reconnect; whatever was sent before is lost
     */
    CompletionStage<Listening> listen(String channel, Consumer<String> onMessage, Runnable onSubscribed);

    /** From now on, runs the action on the loop whenever the sentinels name another master, if there are any. On the loop. */
    void followSentinels(Loop loop, Runnable onNewMaster);

    /** A command went unanswered, so its master may have been replaced. */
    void refreshTopology(Loop loop);

    boolean isCluster();

    /** How many sockets have been lost so far. */
    long disconnects();

    /** On the loop. */
    CompletableFuture<Void> close();
}
