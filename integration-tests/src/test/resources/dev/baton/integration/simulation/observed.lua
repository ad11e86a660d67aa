-- Runs one of Baton's scripts on the simulation's clock, which is the last argument, in microseconds. Returns the script's
-- reply, the messages that it published, and the key, record and holder of every item that is stored afterwards.
local real, micros, published = redis, tonumber(ARGV[#ARGV]), {}
local ARGV = {unpack(ARGV, 1, #ARGV - 1)}
local redis = {error_reply = real.error_reply}

function redis.call(command, ...)
  if command == 'TIME' then
    return {string.format('%d', micros / 1000000), string.format('%d', micros % 1000000)}
  elseif command == 'XADD' then
    return real.call(command, (...), string.format('%d-*', micros / 1000), select(3, ...))
  end
  return real.call(command, ...)
end

function redis.pcall(command, channel, text)
  if command == 'PUBLISH' then
    table.insert(published, {channel, text})
  end
end

local reply = (function()
  --[[script]]
end)()
if reply.err then
  return reply
end

local stored = {}
for _, key in ipairs(real.call('KEYS', '*')) do
  if string.find(key, ':items%-?%d?$') then
    for _, entry in ipairs(real.call('XRANGE', key, '-', '+')) do
      local pending = real.call('XPENDING', key, 'baton', entry[1], entry[1], 1)[1]
      table.insert(stored, {key, entry[2][2], pending and pending[2] or ''})
    end
  elseif string.find(key, ':delayed$') or string.find(key, ':letters$') then
    for _, record in ipairs(string.find(key, ':delayed$') and real.call('ZRANGE', key, 0, -1) or real.call('HVALS', key)) do
      table.insert(stored, {key, record, ''})
    end
  end
end
return {reply, published, stored}
