/**
 * What operators do to a running queue: count, peek, pause, change, remove, purge and delete. Each goes in steps of bounded
 * size, and every step leaves a sound queue, so one that is cut short can be repeated.
 */
@NullMarked
package dev.baton.queues.internal.zk.control;

import org.jspecify.annotations.NullMarked;
