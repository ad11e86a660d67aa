/** {@code baton shards}, and the groups of shards in a status. */
@NullMarked
package dev.baton.cli.shards;

import org.jspecify.annotations.NullMarked;
