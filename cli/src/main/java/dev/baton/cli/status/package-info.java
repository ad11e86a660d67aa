/** {@code baton status}: the search for recipes under a path. */
@NullMarked
package dev.baton.cli.status;

import org.jspecify.annotations.NullMarked;
