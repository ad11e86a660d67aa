package dev.baton.spring;

import dev.baton.schedules.Run;
import dev.baton.schedules.Schedule;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Runs a bean's method once for each slot of a timetable, on one of the instances, as a {@link Schedule} does. A run that
 * throws, dies or loses its grant is tried again, so use {@link Run#slot()} to make it safe to repeat.
 *
 * <p>The method returns {@code void} and takes nothing or a {@link Run}. It is called through the bean's proxy, from when
 * the application is ready until it begins to close. Its transactions roll back once the run has ended or was interrupted.
 *
 * <p>Every attribute may hold placeholders.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface ClusterScheduled {
    /** The schedule's node below {@code baton.paths.schedules}. */
    String name();

    /** Five fields as on Unix, or six with seconds first. As for Spring's scheduler, {@code -} turns the schedule off. */
    String cron() default "";

    /** The time zone of {@link #cron}. It is UTC unless set, never the machine's, since all instances must agree. */
    String zone() default "";

    /** A period such as {@code 10m}, in place of {@link #cron}. */
    String every() default "";

    /** Which of the slots that passed while nobody could run are made up for: {@code latest}, {@code all} or {@code skip}. */
    String missed() default "";

    /** How often a slot is tried: 3 unless set. */
    String maxAttempts() default "";

    /** How long an attempt may take before it is interrupted and counts as failed. There is no limit unless set. */
    String timeLimit() default "";

    /** Whether this instance takes part, usually as a placeholder. */
    String enabled() default "true";
}
