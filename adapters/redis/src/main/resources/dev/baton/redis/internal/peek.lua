-- Returns up to `limit` items in one state, or fewer once they take `most_bytes`. Each is six values: its record, when it is
-- due or was claimed, its holder, its crashes, and the attempts and the last error of its retries in place.
local state, limit, most_bytes = ARGV[OWN], tonumber(ARGV[OWN + 1]), tonumber(ARGV[OWN + 2])
local reply, found, bytes = {}, 0, 0

local function has_room()
  return found < limit and bytes < most_bytes
end

local function add(record, time, holder, crashes, attempts, last_error)
  if has_room() then
    for _, value in ipairs({record, time or 0, holder or '', crashes or 0, tonumber(attempts) or 0, last_error or ''}) do
      reply[#reply + 1] = value
    end
    found, bytes = found + 1, bytes + #record
  end
end

-- Takes a row of XPENDING: the entry's id, its holder, how long ago it was claimed, and its delivery count.
local function add_pending(stream, row, time, holder)
  local entry = has_room() and redis.call('XRANGE', stream, row[1], row[1])[1]
  if entry then
    add(entry[2][2], time, holder, row[4] - 1, unpack(redis.call('HMGET', retry, 'attempts', 'error')))
  end
end

local function pending(stream, holder)
  return ipairs(redis.call('XPENDING', stream, GROUP, '-', '+', limit, holder))
end

local resumes_at = count_entries().resumes_at

if state == 'READY' then
  for level = levels, 1, -1 do
    local stream = streams[level]
    for _, holder in ipairs(resumes_at > now and {} or {ORPHANED, RETURNED}) do
      for _, row in pending(stream, holder) do
        add_pending(stream, row)
      end
    end
    local from = start_of_fresh(stream)
    repeat
      local entries = has_room() and redis.call('XRANGE', stream, from, '+', 'COUNT', STEP) or {}
      for _, entry in ipairs(entries) do
        add(entry[2][2])
        from = '(' .. entry[1]
      end
    until #entries < STEP
  end
elseif state == 'DELAYED' then
  local from = 0
  repeat
    local some = has_room() and redis.call('ZRANGE', delayed, from, from + STEP - 1, 'WITHSCORES') or {}
    for at = 1, #some, 2 do
      add(some[at], tonumber(some[at + 1]))
    end
    from = from + STEP
  until #some < 2 * STEP
  if resumes_at > now then
    -- One more than was asked for, since it may be due before the others.
    limit, most_bytes = limit + 1, math.huge
    add_pending(items, redis.call('XPENDING', items, GROUP, '-', '+', 1, RETURNED)[1], resumes_at)
  end
else
  local held = {}
  for _, stream in ipairs(streams) do
    for _, owner in ipairs(redis.call('XPENDING', stream, GROUP)[4] or {}) do
      if owner[1] ~= RETURNED and owner[1] ~= ORPHANED then
        for _, row in pending(stream, owner[1]) do
          held[#held + 1] = {stream = stream, row = row, place = #held}
        end
      end
    end
  end
  table.sort(held, function(a, b)
    return a.row[3] > b.row[3] or (a.row[3] == b.row[3] and a.place < b.place)
  end)
  for _, each in ipairs(held) do
    add_pending(each.stream, each.row, now - each.row[3], each.row[2])
  end
end
return reply
