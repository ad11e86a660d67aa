/**
 * The nodes of a queue: their paths, their records, and how they are read and written. Used by both producers and consumers.
 */
@NullMarked
package dev.baton.queues.internal.zk.store;

import org.jspecify.annotations.NullMarked;
