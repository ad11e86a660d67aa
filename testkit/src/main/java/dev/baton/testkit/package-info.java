/**
 * Real ZooKeeper servers for tests, and the faults to test against.
 *
 * <p>Start with {@link dev.baton.testkit.LocalZooKeeper}. Everything here listens on loopback only.
 */
@NullMarked
package dev.baton.testkit;

import org.jspecify.annotations.NullMarked;
