/**
 * One ZooKeeper session's requests and replies. This is the only package that calls ZooKeeper's client.
 */
@NullMarked
package dev.baton.session.internal.wire;

import org.jspecify.annotations.NullMarked;
