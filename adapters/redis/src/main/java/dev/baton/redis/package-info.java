/** The work queue on Redis Streams. Start at {@link dev.baton.redis.RedisStore}. */
@NullMarked
package dev.baton.redis;

import org.jspecify.annotations.NullMarked;
