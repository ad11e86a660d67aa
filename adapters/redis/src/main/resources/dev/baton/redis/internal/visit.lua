-- One numbered visit of a worker: renews its lease, stores its outcomes, evicts dead workers, moves
-- delayed items that are due, and claims up to `want` entries.
--
-- After the fixed arguments come `acks` entry ids, and then five arguments for each other outcome. Returns nothing if the
-- worker is no longer known. Otherwise returns whether entries are left, whether orphans are, the milliseconds until
-- something falls due, the first entry's crashes and its attempts in place, and then each claimed entry's id and record.
-- On a queue with priorities, an entry's id has a digit for its level in front.
local me, number, lease_millis = ARGV[OWN], tonumber(ARGV[OWN + 1]), tonumber(ARGV[OWN + 2])
local want, may_adopt, acks = tonumber(ARGV[OWN + 3]), ARGV[OWN + 4] == '1', tonumber(ARGV[OWN + 5])
local FIRST_OUTCOME = OWN + 6

local last = redis.call('HGET', workers, me) or '0 0'
local last_number = tonumber(string.match(last, '^%d+'))
if number < last_number then
  return {}
end
-- As the first write, this also lets consumers drain a Redis that is out of memory.
redis.call('ZREM', idle, me)
if number > last_number + 1 then
  -- It was taken for dead, or a failover has undone some of its visits.
  evict(me)
  wake_next()
  return {}
end
redis.call('ZADD', leases, now + lease_millis, me)

local reply, claimed, bytes, crashes = {0, 0, 0, 0, 0}, {}, 0, 0

local function hand_out(level, entries)
  local size, count = #reply, #claimed
  for i = 1, #entries do
    local id, record = levels == 1 and entries[i][1] or (level - 1) .. entries[i][1], entries[i][2][2]
    reply[size + 2 * i - 1], reply[size + 2 * i], claimed[count + i] = id, record, id
    bytes = bytes + #record
  end
end

-- The level and the stream's own id of an entry that was handed out.
local function locate(id)
  if levels == 1 then
    return 1, id
  end
  return string.byte(id) - string.byte('0') + 1, string.sub(id, 2)
end

local function acknowledge()
  if levels == 1 then
    return delete_pending(items, unpack(ARGV, FIRST_OUTCOME, FIRST_OUTCOME + acks - 1))
  end
  local by_level = {}
  for at = FIRST_OUTCOME, FIRST_OUTCOME + acks - 1 do
    local level, id = locate(ARGV[at])
    local some = by_level[level] or {}
    by_level[level], some[#some + 1] = some, id
  end
  for level, some in pairs(by_level) do
    delete_pending(streams[level], unpack(some))
  end
end

-- `detail` is whether a released entry is an orphan, the length of a wait, or a dead letter's id. `text` is the new record,
-- or the last error of a retry in place.
local function settle(kind, handed_out, detail, text, attempts)
  local level, id = locate(handed_out)
  local stream = streams[level]
  if kind == 'release' then
    redis.call('XCLAIM', stream, GROUP, detail == '0' and RETURNED or ORPHANED, 0, id, 'JUSTID')
  elseif kind == 'retry' then
    redis.call('XCLAIM', stream, GROUP, RETURNED, 0, id, 'RETRYCOUNT', 1, 'JUSTID')
    redis.call('HSET', retry, 'at', now + detail, 'length', detail, 'attempts', attempts, 'error', text)
  elseif kind == 'delay' then
    -- Never due at the time of its first delay, where a cancel would find it.
    redis.call('ZADD', delayed, now + math.max(1, detail), text)
    delete_pending(stream, id)
  else
    redis.call('ZADD', dead, micros(), detail)
    redis.call('HSET', letters, detail, text)
    renew_retention()
    kept_since()
    delete_pending(stream, id)
  end
end

local function promote_due()
  local moved, size = 0, 0
  repeat
    local due = redis.call('ZRANGEBYSCORE', delayed, '-inf', now, 'LIMIT', 0, STEP)
    for _, record in ipairs(due) do
      redis.call('XADD', stream_for(record), '*', FIELD, record)
      redis.call('ZREM', delayed, record)
      moved, size = moved + 1, size + #record
    end
  until #due < STEP or moved >= 1000 or size >= BYTES
end

local function take_over(level, id)
  local stream = streams[level]
  local entries = redis.call('XRANGE', stream, id, id)
  if entries[1] then
    redis.call('XCLAIM', stream, GROUP, me, 0, id, 'JUSTID')
    hand_out(level, entries)
  else
    redis.call('XACK', stream, GROUP, id) -- Deleted by hand.
  end
end

local function wants_more()
  return #claimed < want and bytes < BYTES
end

local function claim_level(level, count)
  local stream = streams[level]
  if count.returned > 0 and wants_more() then
    for _, entry in ipairs(redis.call('XPENDING', stream, GROUP, '-', '+', want - #claimed, RETURNED)) do
      if bytes < BYTES then
        take_over(level, entry[1])
      end
    end
  end
  while count.fresh > 0 and wants_more() do
    local read = redis.call('XREADGROUP', 'GROUP', GROUP, me, 'COUNT', math.min(STEP, want - #claimed), 'STREAMS', stream, '>')
    if not read then
      return
    end
    hand_out(level, read[1][2])
  end
end

-- An orphan is claimed alone, so behind the entries of higher levels it waits for the next visit.
local function claim(count)
  for level = levels, 1, -1 do
    if count[level].orphaned > 0 and may_adopt then
      if #claimed == 0 then
        local orphan = redis.call('XPENDING', streams[level], GROUP, '-', '+', 1, ORPHANED)[1]
        crashes = orphan[4] - 1
        take_over(level, orphan[1])
      end
      return
    elseif count.available then
      claim_level(level, count[level])
    end
  end
end

local expired = {}
if number == last_number then
  -- Its reply was lost: the same entries again.
  local words = string.gmatch(last, '%S+')
  words()
  crashes = tonumber(words())
  for handed_out in words do
    local level, id = locate(handed_out)
    hand_out(level, redis.call('XRANGE', streams[level], id, id))
  end
else
  if acks > 0 then
    acknowledge()
  end
  for at = FIRST_OUTCOME + acks, #ARGV, 5 do
    settle(unpack(ARGV, at, at + 4))
  end
  expired = redis.call('ZRANGEBYSCORE', leases, '-inf', now, 'LIMIT', 0, STEP)
  for _, worker in ipairs(expired) do
    evict(worker)
  end
  promote_due()
  forget_lapsed_ids(1000)
  local before = want > 0 and count_entries()
  if before and before.open then
    claim(before)
  end
  redis.call('HSET', workers, me, number .. ' ' .. crashes .. ' ' .. table.concat(claimed, ' '))
end

local count = count_entries()
-- Orphans cause a wake-up only when they change, or workers that may not adopt one would wake each other for ever.
if count.available or (count.orphaned > 0 and (crashes > 0 or #expired > 0)) then
  wake_next()
end
if not count.available then
  -- A worker that has all it wants stands behind those that do not.
  redis.call('ZADD', idle, #claimed < want and now or 2 * now, me)
end

local next_event = lowest_score(leases)
local next_due = math.min(lowest_score(delayed) or math.huge, count.resumes_at > now and count.resumes_at or math.huge)
if next_due < math.huge then
  -- A far due time is looked at again within seconds, since this clock may jump past it.
  next_event = math.min(next_event, next_due, now + 4000)
end
reply[1] = count.available and 1 or 0
reply[2] = count.open and count.orphaned > 0 and 1 or 0
reply[3] = math.max(0, next_event - now)
reply[4] = crashes
reply[5] = ordered and tonumber(redis.call('HGET', retry, 'attempts')) or 0
return reply
