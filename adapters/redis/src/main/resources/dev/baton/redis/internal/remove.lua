-- One step of a search for the item `id`, which is deleted unless a worker holds it. The receipt is this search's own.
--
-- `place` is `due` to look only among the delayed items that are due at the time `from`. For a whole search it is 0 for the
-- delayed items and then each level, which is the way that items move; `from` is where the last step ended. Returns 1 if the
-- item was deleted, 0 if the search is over, and otherwise 2 with the next `place` and `from`.
local id, receipt_millis, place, from = unpack(ARGV, OWN, OWN + 3)
local LOOKS = 5000

if redis.call('EXISTS', receipt) == 1 then
  return {1}
end
allow_when_out_of_memory()

local function deleted(record)
  free_id_of(record)
  redis.call('SET', receipt, 1, 'PX', receipt_millis)
  return {1}
end

if place == 'due' then
  -- Members of one score are in the order of their bytes, so a record is next after the start of it.
  for version = 1, 2 do
    local start = string.char(version) .. id
    redis.call('ZADD', delayed, from, start)
    local rank = redis.call('ZRANK', delayed, start)
    redis.call('ZREM', delayed, start)
    local record, due = unpack(redis.call('ZRANGE', delayed, rank, rank, 'WITHSCORES'))
    if record and id_of(record) == id and tonumber(due) == tonumber(from) then
      redis.call('ZREM', delayed, record)
      return deleted(record)
    end
  end
  return {0}
end

local level, looks, bytes = tonumber(place), 0, 0

local function is_it(record)
  looks, bytes = looks + 1, bytes + #record
  return id_of(record) == id
end

while level == 0 and looks < LOOKS and bytes < BYTES do
  local cursor, members = unpack(redis.call('ZSCAN', delayed, from, 'COUNT', STEP))
  for at = 1, #members, 2 do
    if is_it(members[at]) then
      redis.call('ZREM', delayed, members[at])
      return deleted(members[at])
    end
  end
  from, looks = cursor, looks + 1
  if cursor == '0' then
    level, from = 1, '-'
  end
end

while level > 0 and level <= levels and looks < LOOKS and bytes < BYTES do
  local stream = streams[level]
  local entries = redis.call('XRANGE', stream, from, '+', 'COUNT', STEP)
  for _, entry in ipairs(entries) do
    if is_it(entry[2][2]) then
      local pending = redis.call('XPENDING', stream, GROUP, entry[1], entry[1], 1)[1]
      if not pending then
        redis.call('XDEL', stream, entry[1])
      elseif pending[2] == RETURNED or pending[2] == ORPHANED then
        delete_pending(stream, entry[1])
        wake_next() -- It may have held up an ordered partition.
      else
        return {0}
      end
      return deleted(entry[2][2])
    end
  end
  if #entries < STEP then
    level, from = level + 1, '-'
  else
    from = '(' .. entries[STEP][1]
  end
end
return level > levels and {0} or {2, level, from}
