package dev.baton.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Runs a bean's method only while this application is master of the named election. Elsewhere a call returns at once.
 * The method finds its term, for fencing, in {@link CurrentTerm}.
 *
 * <p>The method runs on the caller's thread, which is interrupted if the term ends meanwhile. From then on its
 * transactions roll back. That gives one runner at a time: around a change of master, a run can be skipped or repeated.
 * For one run for each slot, use {@link ClusterScheduled}.
 *
 * <p>It works through a proxy, so start-up fails for a method that returns a value, is private, static or final, is a
 * life-cycle callback, or is called by its own object. It cannot see a call on an object made with {@code new}, or on a
 * {@code this} that the bean has handed out; {@link CurrentTerm#get()} throws there.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface LeaderOnly {
    /** The election's name, which is its node below {@code baton.election.base-path}. It may hold placeholders. */
    String value();
}
