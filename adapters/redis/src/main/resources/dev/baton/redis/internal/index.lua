-- Returns the time in microseconds, and then the id and the time of death of the oldest letters: at most `limit` of
-- those that died by `latest`.
local latest, limit = ARGV[OWN], ARGV[OWN + 1]
local found = redis.call('ZRANGEBYSCORE', dead, kept_since(), latest, 'WITHSCORES', 'LIMIT', 0, limit)
for i = 2, #found, 2 do
  found[i] = tonumber(found[i])
end
table.insert(found, 1, micros())
return found
