/** The application's elections, and the methods that run on the master alone. */
@NullMarked
package dev.baton.spring.internal.election;

import org.jspecify.annotations.NullMarked;
