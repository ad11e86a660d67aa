package dev.baton.queues.internal;

import dev.baton.session.internal.runtime.Loop;
import dev.baton.session.internal.runtime.Meters;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;

/**
 * What a queue runs on.
 *
 * @param callbacks where users' code runs
 * @param random used on the loop only
 */
public record QueueRuntime(Loop loop, Executor callbacks, RandomGenerator random, Meters meters) {}
