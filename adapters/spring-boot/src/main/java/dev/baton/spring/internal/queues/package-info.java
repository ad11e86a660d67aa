/** The application's work queues, by name. */
@NullMarked
package dev.baton.spring.internal.queues;

import org.jspecify.annotations.NullMarked;
