/** {@code baton cron}, {@code baton schedule}, and the schedules in a status. */
@NullMarked
package dev.baton.cli.schedules;

import org.jspecify.annotations.NullMarked;
