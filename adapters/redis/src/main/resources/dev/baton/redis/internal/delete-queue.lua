-- With no argument, begins the deletion of a queue and returns its settings, or nothing if there is no queue. From then on
-- no client makes a partition again. With an argument, ends the deletion, and leaves a note of it for that many milliseconds.
local settings, deleted = unpack(KEYS)
local stored, deletion = unpack(redis.call('MGET', settings, deleted))
if ARGV[1] and deletion == 'begun' then
  redis.call('DEL', settings)
  redis.call('SET', deleted, 'done', 'PX', ARGV[1])
elseif not ARGV[1] and stored then
  redis.call('DEL', deleted) -- So that it works when Redis is out of memory.
  redis.call('SET', deleted, 'begun')
  return {stored}
end
return {}
