package dev.baton.spring;

import dev.baton.session.DeadlineExceededException;
import dev.baton.session.GrantLostException;
import dev.baton.session.InvalidInputException;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Runs a bean's method under a lock that all instances share. The method finds the hold, for fencing, in {@link
 * CurrentGrant}.
 *
 * <p>The lock is taken outside the method's transaction and released after the commit. Called inside a transaction, it is
 * held until that one completes. A method that returns a {@code CompletableFuture} or {@code CompletionStage} holds it
 * until that completes. It is re-entrant on one thread.
 *
 * <p>If the lock is lost, the method's transactions roll back, and unless one had committed before, the caller gets a
 * {@link GrantLostException} in place of the result. The method is not interrupted. Only the token covers a loss after
 * the last check, which comes just before the commit.
 *
 * <p>It works through a proxy, so start-up fails for a method that is private, static or final, is a life-cycle callback,
 * is called by its own object, or returns work that is done later, such as a {@code Mono}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface Locked {
    /** The lock's node below {@code baton.paths.locks}. It may hold placeholders. */
    String name();

    /**
     * An expression over the parameters, such as {@code #order.id}, that gives each key a lock of its own. Its value must be
     * text, a number, a UUID, an enum, a boolean or a date. Null is an {@link InvalidInputException}. Without a key, all
     * calls share one lock.
     */
    String key() default "";

    /**
     * How long a call waits for the lock before it throws a {@link DeadlineExceededException}, such as {@code 5s}. With
     * {@code 0} it fails if the lock is busy. It may hold placeholders.
     */
    String timeout() default "10s";
}
