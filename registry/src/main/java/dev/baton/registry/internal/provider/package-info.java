/** Keeps instances registered. Start at {@code Provider}. */
@NullMarked
package dev.baton.registry.internal.provider;

import org.jspecify.annotations.NullMarked;
