package dev.baton.spring.internal.queues;

import dev.baton.queues.Codec;
import dev.baton.queues.WorkQueue;

/** Where a queue lives, with no mention of Redis, which most applications do not have. */
interface QueueStore {
    <T> WorkQueue.Builder<T> workQueue(String path, Codec<T> codec);
}
