package dev.baton.schedules.internal;

import dev.baton.schedules.ScheduledTask;
import dev.baton.session.internal.client.Core;

/** What all the parts of one member share. */
record Job(Core core, ScheduleNodes nodes, MemberSettings settings, SlotClock clock, ScheduledTask task) {}
