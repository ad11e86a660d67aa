-- Tells the partition's clients of a `pause`, a `resume`, or new `settings`. The receipt is this call's own: without it, a
-- copy that arrives late would undo the next call.
local change, receipt_millis = ARGV[OWN], ARGV[OWN + 1]
allow_when_out_of_memory()
if not redis.call('SET', receipt, 1, 'NX', 'PX', receipt_millis) then
  return {}
end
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
