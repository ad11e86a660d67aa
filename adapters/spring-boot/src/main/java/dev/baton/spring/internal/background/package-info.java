/** The methods that Baton calls by itself: listeners, schedules and shard workers. */
@NullMarked
package dev.baton.spring.internal.background;

import org.jspecify.annotations.NullMarked;
