-- Returns whether this server has the put request ARGV[1] of the producer whose receipt is KEYS[1]. If so it writes, so that
-- a WAIT behind it on the same connection covers that request.
local receipt = redis.call('GET', KEYS[1])
if not receipt or cmsgpack.unpack(receipt)[1] < tonumber(ARGV[1]) then
  return {0}
end
return {redis.call('PEXPIRE', KEYS[1], ARGV[2])}
