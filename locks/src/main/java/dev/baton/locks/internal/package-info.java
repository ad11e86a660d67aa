/**
 * How keys are stored, which the command line reads too. Users must not call it.
 */
@NullMarked
package dev.baton.locks.internal;

import org.jspecify.annotations.NullMarked;
