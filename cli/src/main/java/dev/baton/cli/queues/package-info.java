/** {@code baton queue}, and the work queues in a status. */
@NullMarked
package dev.baton.cli.queues;

import org.jspecify.annotations.NullMarked;
