-- Stores one numbered request of a producer, once, and only behind the request `after`.
--
-- `kinds` has a letter for each put: r for a record, d for a record and its due time, m for a record and the id of the
-- dead letter that it replaces. Returns nothing if the request is early. Otherwise returns the room that is left, how
-- many puts were dealt with, and a position and a reason for each of those that was not stored: '' if its dead letter
-- was gone, '!' if no more de-duplication ids fit, or the id of the item that it repeats.
--
-- With no puts it returns the room, and the policy by which Redis evicts keys, or '' if it does not or will not say.
local number, after, receipt_millis, kinds = tonumber(ARGV[OWN]), tonumber(ARGV[OWN + 1]), ARGV[OWN + 2], ARGV[OWN + 3]
local FIRST_PUT = OWN + 4

local function room()
  if capacity == 0 then
    return 2 ^ 31
  end
  local left = capacity - redis.call('ZCARD', delayed)
  for _, stream in ipairs(streams) do
    left = left - redis.call('XLEN', stream)
  end
  return left
end

if kinds == '' then
  local info = redis.pcall('INFO', 'memory')
  local bounded = type(info) == 'string' and string.find(info, '\nmaxmemory:[1-9]')
  return {room(), bounded and string.match(info, '\nmaxmemory_policy:(%a+%-%a+)') or ''}
end

local stored = redis.call('GET', receipt)
local last = stored and cmsgpack.unpack(stored) or {0}
if number == last[1] then
  return {room(), unpack(last, 2)}
elseif number < last[1] then
  -- A producer sends nothing behind a request that can fall short, so this one was stored whole.
  return {room(), #kinds}
elseif after > last[1] then
  return {}
end

local READY, DELAYED, MOVE = string.byte('rdm', 1, 3)
local call, argv, byte = redis.call, ARGV, string.byte

-- The de-duplication id of each position that has one, and the item that holds each of them. They are read and written
-- all at once, which is much quicker. A value in `ids` is the item's id and then the end of its window.
local wanted, holders, ids_left = {}, {}, 0
if window > 0 then
  local names, at = {}, FIRST_PUT
  for position = 1, #kinds do
    local kind = byte(kinds, position)
    local _, id = level_and_deduplication_id(argv[at])
    if id ~= '' and kind ~= MOVE then
      wanted[position], names[#names + 1] = id, id
    end
    at = at + (kind == READY and 1 or 2)
  end
  for i, value in ipairs(#names > 0 and call('HMGET', ids, unpack(names)) or {}) do
    if value and tonumber(string.sub(value, 13)) > now then
      holders[names[i]] = string.sub(value, 1, 12)
    end
  end
  ids_left = id_limit - call('ZCOUNT', id_ends, now + 1, '+inf')
end

local first_due, window_end = lowest_score(delayed), string.format('%d', now + window)
local result, left, at, added, new_ids, new_ends = {number, 0}, room(), FIRST_PUT, false, {}, {}
for position = 1, #kinds do
  local kind, record, id = byte(kinds, position), argv[at], wanted[position]
  local refusal = id and (holders[id] or (ids_left <= 0 and '!'))
  if not refusal and kind == MOVE and call('HEXISTS', letters, argv[at + 1]) == 0 then
    refusal = ''
  end
  if refusal then
    result[#result + 1] = position - 1
    result[#result + 1] = refusal
  elseif left <= 0 then
    break
  else
    if kind == DELAYED then
      call('ZADD', delayed, argv[at + 1], record)
    else
      call('XADD', stream_for(record), '*', FIELD, record)
      added = true
    end
    if kind == MOVE then
      remove_letter(argv[at + 1])
    elseif id then
      local size = #new_ids
      holders[id], ids_left = id_of(record), ids_left - 1
      new_ids[size + 1], new_ids[size + 2] = id, holders[id] .. window_end
      new_ends[size + 1], new_ends[size + 2] = window_end, id
    end
    left = left - 1
  end
  result[2], at = position, at + (kind == READY and 1 or 2)
end
call('SET', receipt, cmsgpack.pack(result), 'PX', receipt_millis)
if #new_ids > 0 then
  call('HSET', ids, unpack(new_ids))
  call('ZADD', id_ends, unpack(new_ends))
end
-- Last, since a first write that frees memory would let the puts past Redis's maxmemory.
forget_lapsed_ids(#kinds + 100)

if (added and not paused and (not ordered or count_entries().available)) or lowest_score(delayed) ~= first_due then
  wake_next()
end
return {left, unpack(result, 2)}
