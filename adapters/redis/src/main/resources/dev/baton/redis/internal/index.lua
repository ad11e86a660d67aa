-- Returns the time in microseconds, and then the id and the time of death of the oldest letters: at most ARGV[5] of
-- those that died by ARGV[4].
local found = redis.call('ZRANGEBYSCORE', dead, kept_since(), ARGV[4], 'WITHSCORES', 'LIMIT', 0, ARGV[5])
for i = 2, #found, 2 do
  found[i] = tonumber(found[i])
end
table.insert(found, 1, micros())
return found
