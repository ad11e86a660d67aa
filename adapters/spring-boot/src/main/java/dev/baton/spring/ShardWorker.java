package dev.baton.spring;

import dev.baton.shards.Shard;
import dev.baton.shards.ShardGroup;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Calls a bean's method for each shard that this instance owns, on a thread of its own, as a {@link ShardGroup} does. The
 * method works while {@link Shard#isOwned()}, and is interrupted when the shard moves or is lost. From then on its
 * transactions roll back.
 *
 * <p>The method returns {@code void} and takes a {@link Shard}. It is called through the bean's proxy, from when the
 * application is ready until it begins to close.
 *
 * <p>Every attribute may hold placeholders.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface ShardWorker {
    /** The group's node below {@code baton.paths.shards}. */
    String name();

    /** How many shards the group has. The first member stores it, and one with another count is refused. */
    String count();

    /** How long an instance must have been in the group before others give up shards for it: 3 seconds unless set. */
    String rebalanceDelay() default "";

    /** How long a shard that moves waits for the method to return: 10 seconds unless set. */
    String stepDownTimeout() default "";

    /** Whether this instance takes part, usually as a placeholder. */
    String enabled() default "true";
}
