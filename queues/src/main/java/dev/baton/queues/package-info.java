/** Two FIFO queues: one of live participants who take turns, and a durable one of work items. */
@NullMarked
package dev.baton.queues;

import org.jspecify.annotations.NullMarked;
