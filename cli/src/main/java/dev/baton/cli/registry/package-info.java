/** {@code baton routes}, and the routes in a status. */
@NullMarked
package dev.baton.cli.registry;

import org.jspecify.annotations.NullMarked;
