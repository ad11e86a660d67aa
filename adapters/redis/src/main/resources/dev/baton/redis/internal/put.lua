-- Stores one numbered request of a producer, once, and only behind the request `after`.
--
-- `kinds` has a letter for each put: r for a record, d for a record and its due time, m for a record and the id of the
-- dead letter that it replaces. Returns nothing if the request is early. Otherwise returns the room that is left, how
-- many puts were dealt with, and the positions of those whose dead letter was gone.
local number, after, receipt_millis, kinds = tonumber(ARGV[4]), tonumber(ARGV[5]), ARGV[6], ARGV[7]

local function room()
  return capacity == 0 and 2 ^ 31 or capacity - redis.call('XLEN', items) - redis.call('ZCARD', delayed)
end

if kinds == '' then
  return {room(), 0}
end

local last = cjson.decode(redis.call('GET', receipt) or '[0]')
if number == last[1] then
  return {room(), unpack(last, 2)}
elseif number < last[1] then
  -- A producer sends nothing behind a request that can fall short, so this one was stored whole.
  return {room(), #kinds}
elseif after > last[1] then
  return {}
end

local READY, DELAYED = string.byte('rd', 1, 2)
local call, argv, byte = redis.call, ARGV, string.byte
local first_due = lowest_score(delayed)
local result, left, at, added = {number, 0}, room(), 8, false
for position = 1, #kinds do
  if left <= 0 then
    break
  end
  local kind = byte(kinds, position)
  if kind == READY then
    call('XADD', items, '*', FIELD, argv[at])
    left, at, added = left - 1, at + 1, true
  elseif kind == DELAYED then
    call('ZADD', delayed, argv[at + 1], argv[at])
    left, at = left - 1, at + 2
  elseif call('HEXISTS', letters, argv[at + 1]) == 1 then
    call('XADD', items, '*', FIELD, argv[at])
    remove_letter(argv[at + 1])
    left, at, added = left - 1, at + 2, true
  else
    result[#result + 1] = position - 1
    at = at + 2
  end
  result[2] = position
end
call('SET', receipt, cjson.encode(result), 'PX', receipt_millis)

if (added and (not ordered or count_entries().available)) or lowest_score(delayed) ~= first_due then
  wake_next()
end
return {left, unpack(result, 2)}
