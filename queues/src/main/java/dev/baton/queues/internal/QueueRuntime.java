package dev.baton.queues.internal;

import dev.baton.session.internal.runtime.Loop;
import dev.baton.session.internal.runtime.Meters;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;

/**
 * The threads, randomness and meters that a queue runs with, which come from its session manager or its Redis store.
 *
 * @param callbacks where users' code runs
 * @param random used on the loop only
 */
public record QueueRuntime(Loop loop, Executor callbacks, RandomGenerator random, Meters meters) {}
