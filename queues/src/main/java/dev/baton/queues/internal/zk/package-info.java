/**
 * The work queue on ZooKeeper. {@code put} stores items, {@code consume} claims and settles them, and both build on
 * {@code store}, which knows the nodes. Not API: it may change in any release.
 */
@NullMarked
package dev.baton.queues.internal.zk;

import org.jspecify.annotations.NullMarked;
