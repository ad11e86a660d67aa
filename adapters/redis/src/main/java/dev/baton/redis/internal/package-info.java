/**
 * The work queue's engine on Redis. A put goes through {@code Producer} to {@code put.lua}; a consumer's items come
 * through {@code RedisItemSource} and {@code PartitionWorker} from {@code visit.lua}. Not API: it may change in any release.
 */
@NullMarked
package dev.baton.redis.internal;

import org.jspecify.annotations.NullMarked;
