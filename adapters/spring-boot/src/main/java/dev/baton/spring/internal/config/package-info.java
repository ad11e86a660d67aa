/** The properties, and the session that is made from them. */
@NullMarked
package dev.baton.spring.internal.config;

import org.jspecify.annotations.NullMarked;
