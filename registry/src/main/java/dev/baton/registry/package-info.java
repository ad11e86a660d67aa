/** A route registry: providers register endpoints, and readers look them up from memory. Start at {@link dev.baton.registry.RouteRegistry}. */
@NullMarked
package dev.baton.registry;

import org.jspecify.annotations.NullMarked;
