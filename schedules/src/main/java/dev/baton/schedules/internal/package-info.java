/** A member's protocol, its records, clocks and timetables. Users must not call it. Start at {@code Member} and {@code Planner}. */
@NullMarked
package dev.baton.schedules.internal;

import org.jspecify.annotations.NullMarked;
