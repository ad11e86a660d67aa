/** Baton in Spring Boot: a session from properties, {@link dev.baton.spring.LeaderOnly} methods, a route and health. */
@NullMarked
package dev.baton.spring;

import org.jspecify.annotations.NullMarked;
