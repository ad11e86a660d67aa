-- Returns the time of death and the record of the dead letters that are named, or of the first few if they are large.
-- One that is gone has the time 0.
local reply, bytes, since = {}, 0, kept_since()
for at = OWN, #ARGV do
  if bytes >= BYTES then
    break
  end
  local died = tonumber(redis.call('ZSCORE', dead, ARGV[at]))
  local record = died and died >= since and redis.call('HGET', letters, ARGV[at])
  if died and not record then
    remove_letter(ARGV[at])
  end
  reply[#reply + 1] = record and died or 0
  reply[#reply + 1] = record or ''
  bytes = bytes + #reply[#reply]
end
return reply
