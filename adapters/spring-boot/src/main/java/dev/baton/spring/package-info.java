/** Baton in Spring Boot: a session from properties, and an annotation for each recipe. */
@NullMarked
package dev.baton.spring;

import org.jspecify.annotations.NullMarked;
