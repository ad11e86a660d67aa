/** Jobs that run once for each slot: {@link dev.baton.schedules.Schedule} to take part, {@link dev.baton.schedules.ScheduleControl} to steer. */
@NullMarked
package dev.baton.schedules;

import org.jspecify.annotations.NullMarked;
