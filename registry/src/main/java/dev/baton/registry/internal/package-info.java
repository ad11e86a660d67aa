/** The registry's parts, none of which is API. This package and {@code model} hold what the others share. */
@NullMarked
package dev.baton.registry.internal;

import org.jspecify.annotations.NullMarked;
