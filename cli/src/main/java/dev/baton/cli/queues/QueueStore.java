package dev.baton.cli.queues;

import dev.baton.cli.process.LeaseSupervisor;
import dev.baton.queues.Codec;
import dev.baton.queues.Delivery;
import dev.baton.queues.WorkQueue;
import dev.baton.redis.RedisStore;
import dev.baton.redis.internal.WorkerLease;
import dev.baton.session.SessionManager;
import dev.baton.session.internal.client.Core;
import java.time.Duration;

/** A connected store of queues. */
sealed interface QueueStore extends AutoCloseable {
    WorkQueue.Builder<byte[]> builder(String path);

    /** Stops a command before the delivery's claim lapses. */
    LeaseSupervisor supervisorOf(Delivery<?> delivery);

    /** For messages. */
    String name();

    @Override
    void close();

    record OnZooKeeper(SessionManager session) implements QueueStore {
        @Override
        public WorkQueue.Builder<byte[]> builder(String path) {
            return WorkQueue.builder(session, path, Codec.bytes());
        }

        /** A claim rests on the session's lease. */
        @Override
        public LeaseSupervisor supervisorOf(Delivery<?> delivery) {
            return new LeaseSupervisor(
                    session,
                    () -> delivery.isValid()
                            ? Duration.ofNanos(
                                    Core.of(session).session().lease().nanosLeft())
                            : Duration.ZERO);
        }

        @Override
        public String name() {
            return "ZooKeeper";
        }

        @Override
        public void close() {
            session.close();
        }
    }

    record OnRedis(RedisStore redis, Duration claimTimeout) implements QueueStore {
        @Override
        public WorkQueue.Builder<byte[]> builder(String path) {
            return redis.workQueue(path, Codec.bytes());
        }

        @Override
        public LeaseSupervisor supervisorOf(Delivery<?> delivery) {
            return new LeaseSupervisor(claimTimeout, () -> WorkerLease.timeLeft(delivery));
        }

        @Override
        public String name() {
            return "Redis";
        }

        @Override
        public void close() {
            redis.close();
        }
    }
}
