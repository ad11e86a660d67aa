/** {@code baton turn}, and the turn queues in a status. */
@NullMarked
package dev.baton.cli.turns;

import org.jspecify.annotations.NullMarked;
