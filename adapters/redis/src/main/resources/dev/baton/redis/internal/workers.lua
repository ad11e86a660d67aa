-- Returns the names of the workers whose leases stand.
return redis.call('ZRANGEBYSCORE', leases, now + 1, '+inf')
