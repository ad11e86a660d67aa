/**
 * The line in which locks, turns, semaphore waiters and idle consumers wait, each behind the one before.
 */
@NullMarked
package dev.baton.session.internal.line;

import org.jspecify.annotations.NullMarked;
