/**
 * The consumer's side: claims items, stores their outcomes, and maintains the queue. Start at {@code Worker}.
 */
@NullMarked
package dev.baton.queues.internal.zk.consume;

import org.jspecify.annotations.NullMarked;
