/** Singleton work, spread over all live instances. Start at {@link dev.baton.shards.ShardGroup}. */
@NullMarked
package dev.baton.shards;

import org.jspecify.annotations.NullMarked;
