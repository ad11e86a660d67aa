/** Fair locks, read-write locks and semaphores whose holders know when they have lost. */
@NullMarked
package dev.baton.locks;

import org.jspecify.annotations.NullMarked;
