-- Returns the queue's settings, or nothing. ARGV[1], if given, is stored where there are none.
local stored = redis.call('GET', KEYS[1])
if not stored and ARGV[1] then
  stored = ARGV[1]
  redis.call('SET', KEYS[1], stored)
end
return stored and {stored} or {}
