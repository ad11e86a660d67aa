/** The application's own entry in the registry. */
@NullMarked
package dev.baton.spring.internal.routes;

import org.jspecify.annotations.NullMarked;
