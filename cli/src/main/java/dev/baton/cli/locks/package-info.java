/** {@code baton lock}, and the locks in a status. */
@NullMarked
package dev.baton.cli.locks;

import org.jspecify.annotations.NullMarked;
