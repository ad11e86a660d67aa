/** Keeps routes in memory and picks endpoints from them. Start at {@code TableFollower}. */
@NullMarked
package dev.baton.registry.internal.table;

import org.jspecify.annotations.NullMarked;
