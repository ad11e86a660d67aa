/**
 * The producer's side: stores waiting puts in the open segments, in batches. Start at {@code Appender}.
 */
@NullMarked
package dev.baton.queues.internal.zk.put;

import org.jspecify.annotations.NullMarked;
