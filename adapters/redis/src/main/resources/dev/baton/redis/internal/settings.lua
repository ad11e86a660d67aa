-- Returns how the queue stands, and its settings if it has any. ARGV[2], if given, is stored where there are none, but for
-- a queue that was deleted only if ARGV[1] is 1.
local settings, deleted = unpack(KEYS)
local stored, deletion = unpack(redis.call('MGET', settings, deleted))
if deletion == 'begun' then
  return {'DELETING'}
elseif stored then
  return {'FOUND', stored}
elseif deletion and not (ARGV[1] == '1' and ARGV[2]) then
  return {'DELETED'}
elseif not ARGV[2] then
  return {'MISSING'}
end
redis.call('SET', settings, ARGV[2])
redis.call('DEL', deleted)
return {'MADE', ARGV[2]}
