package dev.baton.spring;

import dev.baton.queues.Delivery;
import dev.baton.queues.WorkQueue;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Calls a bean's method with each item of a work queue. Returning acknowledges the item, and throwing counts as a failed
 * attempt. An item can come more than once; see {@link WorkQueue}.
 *
 * <p>The method returns {@code void} and takes the item, or a {@link Delivery} of it. It is called through the bean's
 * proxy, from when the application is ready until it begins to close. Its transactions roll back once the item is no
 * longer this consumer's.
 *
 * <p>Every attribute may hold placeholders.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface QueueListener {
    /** The queue, as {@link Queues} names it. Its settings are the properties {@code baton.queues.<name>.*}. */
    String name();

    /** How many calls may run at a time on this instance. */
    String concurrency() default "1";

    /** Whether this instance takes part, usually as a placeholder. */
    String enabled() default "true";
}
