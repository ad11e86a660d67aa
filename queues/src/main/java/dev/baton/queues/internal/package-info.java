/**
 * The part of a work queue that does not depend on its store: options, waiting puts, running handlers, polling and meters.
 * A store plugs in as an {@link dev.baton.queues.internal.Engine}. Not API: it may change in any release.
 */
@NullMarked
package dev.baton.queues.internal;

import org.jspecify.annotations.NullMarked;
