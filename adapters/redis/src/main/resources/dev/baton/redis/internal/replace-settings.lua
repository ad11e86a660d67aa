-- Stores the settings ARGV[2] in place of ARGV[1]. Returns whether they are stored now.
local stored = redis.call('GET', KEYS[1])
if stored == ARGV[1] then
  redis.call('DEL', KEYS[1]) -- So that it works when Redis is out of memory.
  redis.call('SET', KEYS[1], ARGV[2])
end
return {(stored == ARGV[1] or stored == ARGV[2]) and 1 or 0}
