-- The start of every script on a partition. Each may be run twice, or late, and must then change nothing.
--
-- All keys are declared, used or not: Redis then refuses the script while the slot's keys are on two nodes.
local items, workers, leases, idle, delayed, retry, dead, letters, control, ids, id_ends = unpack(KEYS)
local ordered, capacity, retention = ARGV[1] == '1', tonumber(ARGV[2]), tonumber(ARGV[3])
local levels, window, id_limit = tonumber(ARGV[4]), tonumber(ARGV[5]), tonumber(ARGV[6])
-- Where a script's own arguments start.
local OWN = 8
-- A stream for each level of priority, from the lowest. Levels count from 1 here.
local streams = {items, unpack(KEYS, 12, 10 + levels)}
local receipt = KEYS[11 + levels]

local GROUP, FIELD = 'baton', 'item'
-- Two consumers that stand for no process. They hold the entries that were given back, and those of dead workers.
local RETURNED, ORPHANED = 'returned', 'orphaned'
-- Bulk reads go a few entries at a time, and stop once they have this many bytes.
local STEP, BYTES = 16, 2 * 1024 * 1024

if redis.call('EXISTS', items) == 0 then
  return redis.error_reply('NOSTREAM ' .. items)
end

local paused, revision = unpack(redis.call('HMGET', control, 'paused', 'revision'))
if (revision or '0') ~= ARGV[7] then
  -- The settings among the arguments may be out of date.
  return redis.error_reply('NEWSETTINGS ' .. (revision or '0'))
end

local function micros()
  local time = redis.call('TIME')
  return time[1] * 1000000 + time[2]
end

local now = math.floor(micros() / 1000)

-- Redis lets a script go on when it is out of memory if its first write may free some. So a full queue can be emptied.
local function allow_when_out_of_memory()
  redis.call('ZREM', idle, '')
end

local function lowest_score(key)
  return tonumber(redis.call('ZRANGE', key, 0, 0, 'WITHSCORES')[2])
end

local function id_of(record)
  return string.sub(record, 2, 13)
end

-- A record's level, and its de-duplication id or ''. They follow the key and the last error, in version 2 only.
local function level_and_deduplication_id(record)
  if string.byte(record) ~= 2 then
    return 1, ''
  end
  local _, _, priority, id = struct.unpack('>Hc0Hc0BHc0', record, 26)
  return math.min(priority + 1, levels), id
end

local function stream_for(record)
  return levels == 1 and items or streams[level_and_deduplication_id(record)]
end

-- An ordered partition's backoff starts again if the clock has gone back, and so never outlasts its length.
local function end_of_backoff()
  local at, length = unpack(redis.call('HMGET', retry, 'at', 'length'))
  if length and at - now > tonumber(length) then
    allow_when_out_of_memory()
    at = now + length
    redis.call('HSET', retry, 'at', at)
  end
  return tonumber(at) or 0
end

-- Counts the entries of one stream.
local function count_stream(stream)
  local pending = redis.call('XPENDING', stream, GROUP)
  local count = {fresh = redis.call('XLEN', stream) - pending[1], [RETURNED] = 0, [ORPHANED] = 0}
  for _, owner in ipairs(pending[4] or {}) do
    if owner[1] == RETURNED or owner[1] == ORPHANED then
      count[owner[1]] = tonumber(owner[2])
    end
  end
  count.held = pending[1] - count.returned - count.orphaned
  return count
end

-- Counts the partition's entries, and has each level's count at its index. `open` says whether a worker may take one at all.
local function count_entries()
  local count = {fresh = 0, returned = 0, orphaned = 0, held = 0}
  for level, stream in ipairs(streams) do
    count[level] = count_stream(stream)
    for state, number in pairs(count[level]) do
      count[state] = count[state] + number
    end
  end
  count.resumes_at = ordered and count.returned > 0 and end_of_backoff() or 0
  count.open = not paused and (not ordered or (count.held == 0 and count.resumes_at <= now))
  count.available = count.open and count.fresh + count.returned > 0 and not (ordered and count.orphaned > 0)
  return count
end

-- Where the entries that were never claimed start, as a bound for XRANGE.
local function start_of_fresh(stream)
  for _, group in ipairs(redis.call('XINFO', 'GROUPS', stream)) do
    local info = {}
    for i = 1, #group, 2 do
      info[group[i]] = group[i + 1]
    end
    if info.name == GROUP then
      return '(' .. info['last-delivered-id']
    end
  end
end

-- Wakes the first idle worker that may be alive. It wakes the next if it leaves work behind.
local function wake_next()
  repeat
    local worker = redis.call('ZPOPMIN', idle)[1]
    local alive = worker and (tonumber(redis.call('ZSCORE', leases, worker)) or 0) > now
    if alive then
      wake(worker)
    end
  until alive or not worker
end

-- Forgets a worker. An entry's delivery count, less one, is how many workers died holding it.
local function evict(worker)
  redis.call('ZREM', idle, worker)
  redis.call('ZREM', leases, worker)
  redis.call('HDEL', workers, worker)
  for _, stream in ipairs(streams) do
    repeat
      local held = redis.call('XPENDING', stream, GROUP, '-', '+', 1000, worker)
      for _, entry in ipairs(held) do
        if not redis.call('XCLAIM', stream, GROUP, ORPHANED, 0, entry[1], 'RETRYCOUNT', entry[4] + 1, 'JUSTID')[1] then
          redis.call('XACK', stream, GROUP, entry[1]) -- Deleted by hand.
        end
      end
    until #held < 1000
    redis.call('XGROUP', 'DELCONSUMER', stream, GROUP, worker)
  end
end

-- Deletes entries that have been claimed at some time. In an ordered partition that is only ever the first.
local function delete_pending(stream, ...)
  redis.call('XACK', stream, GROUP, ...)
  redis.call('XDEL', stream, ...)
  if ordered then
    redis.call('DEL', retry)
  end
end

-- De-duplication ids whose window has passed are removed bit by bit, and count as free meanwhile.
local function forget_lapsed_ids(most)
  local lapsed = window > 0 and redis.call('ZRANGEBYSCORE', id_ends, '-inf', now, 'LIMIT', 0, most) or {}
  if #lapsed > 0 then
    redis.call('HDEL', ids, unpack(lapsed))
    redis.call('ZREMRANGEBYRANK', id_ends, 0, #lapsed - 1)
  end
end

-- Frees the de-duplication id of an item that will never run, unless a later item has taken it since.
local function free_id_of(record)
  local _, id = level_and_deduplication_id(record)
  if id ~= '' and string.sub(redis.call('HGET', ids, id) or '', 1, 12) == id_of(record) then
    redis.call('HDEL', ids, id)
    redis.call('ZREM', id_ends, id)
  end
end

local function remove_letter(id)
  redis.call('HDEL', letters, id)
  return redis.call('ZREM', dead, id)
end

-- The lowest score of a dead letter that is still kept. Older ones are removed bit by bit, and count as gone meanwhile.
local function kept_since()
  if retention == 0 then
    return 0
  end
  local since = (now - retention) * 1000
  for _, id in ipairs(redis.call('ZRANGEBYSCORE', dead, '-inf', since - 1, 'LIMIT', 0, 1000)) do
    remove_letter(id)
  end
  return since
end

-- Has Redis drop the dead letters by itself if no client comes back to do it.
local function renew_retention()
  for _, key in ipairs({dead, letters}) do
    if retention > 0 then
      redis.call('PEXPIRE', key, retention)
    else
      redis.call('PERSIST', key)
    end
  end
end

