-- The start of every script on a partition. Each may be run twice, or late, and must then change nothing.
--
-- All keys are declared, used or not: Redis then refuses the script while the slot's keys are on two nodes.
local items, workers, leases, idle, delayed, retry, dead, letters, receipt = unpack(KEYS)
local ordered, capacity, retention = ARGV[1] == '1', tonumber(ARGV[2]), tonumber(ARGV[3])

local GROUP, FIELD = 'baton', 'item'
-- Two consumers that stand for no process. They hold the entries that were given back, and those of dead workers.
local RETURNED, ORPHANED = 'returned', 'orphaned'
-- Bulk reads go a few entries at a time, and stop once they have this many bytes.
local STEP, BYTES = 16, 2 * 1024 * 1024

if redis.call('EXISTS', items) == 0 then
  return redis.error_reply('NOSTREAM ' .. items)
end

local function micros()
  local time = redis.call('TIME')
  return time[1] * 1000000 + time[2]
end

local now = math.floor(micros() / 1000)

local function lowest_score(key)
  return tonumber(redis.call('ZRANGE', key, 0, 0, 'WITHSCORES')[2])
end

-- Counts the stream's entries. `open` says whether a worker may take one at all.
local function count_entries()
  local pending = redis.call('XPENDING', items, GROUP)
  local count = {fresh = redis.call('XLEN', items) - pending[1], [RETURNED] = 0, [ORPHANED] = 0}
  for _, owner in ipairs(pending[4] or {}) do
    if owner[1] == RETURNED or owner[1] == ORPHANED then
      count[owner[1]] = tonumber(owner[2])
    end
  end
  count.held = pending[1] - count.returned - count.orphaned
  count.resumes_at = ordered and count.returned > 0 and tonumber(redis.call('HGET', retry, 'at')) or 0
  count.open = not ordered or (count.held == 0 and count.resumes_at <= now)
  count.available = count.open and count.fresh + count.returned > 0 and not (ordered and count.orphaned > 0)
  return count
end

-- Wakes the first idle worker that may be alive. It wakes the next if it leaves work behind.
local function wake_next()
  repeat
    local worker = redis.call('ZPOPMIN', idle)[1]
    local alive = worker and (tonumber(redis.call('ZSCORE', leases, worker)) or 0) > now
    if alive then
      -- Workers also visit by themselves, so a denied channel must not undo the rest.
      redis.pcall('PUBLISH', 'baton:bell:' .. string.match(worker, '^%x+'), worker)
    end
  until alive or not worker
end

-- Forgets a worker. An entry's delivery count, less one, is how many workers died holding it.
local function evict(worker)
  redis.call('ZREM', idle, worker)
  redis.call('ZREM', leases, worker)
  redis.call('HDEL', workers, worker)
  repeat
    local held = redis.call('XPENDING', items, GROUP, '-', '+', 1000, worker)
    for _, entry in ipairs(held) do
      if not redis.call('XCLAIM', items, GROUP, ORPHANED, 0, entry[1], 'RETRYCOUNT', entry[4] + 1, 'JUSTID')[1] then
        redis.call('XACK', items, GROUP, entry[1]) -- Deleted by hand.
      end
    end
  until #held < 1000
  redis.call('XGROUP', 'DELCONSUMER', items, GROUP, worker)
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

