/** {@code baton elect}, and the elections in a status. */
@NullMarked
package dev.baton.cli.election;

import org.jspecify.annotations.NullMarked;
