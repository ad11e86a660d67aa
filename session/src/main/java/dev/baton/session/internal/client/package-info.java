/**
 * What a session adds to the wire: the order of requests, limits, shared watches and the lease.
 */
@NullMarked
package dev.baton.session.internal.client;

import org.jspecify.annotations.NullMarked;
