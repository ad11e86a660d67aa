/** Methods that run under a lock. */
@NullMarked
package dev.baton.spring.internal.locks;

import org.jspecify.annotations.NullMarked;
