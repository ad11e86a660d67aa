-- Tells the partition's clients of a `pause`, a `resume`, or new `settings`.
local change = ARGV[OWN]
allow_when_out_of_memory()
if change == 'pause' then
  redis.call('HSET', control, 'paused', 1)
elseif change == 'resume' then
  redis.call('HDEL', control, 'paused')
else
  redis.call('HSET', control, 'revision', table.concat(redis.call('TIME'), '.'))
  renew_retention()
end
wake_all(leases)
return {}
