package dev.baton.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Overrules the start-up's check that a bean does not call this {@link Locked} or {@link LeaderOnly} method on {@code this}.
 * Such a call goes around the proxy, so its caller must have the lock or the term already.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface AllowSelfCalls {}
