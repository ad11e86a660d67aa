-- One numbered visit of a worker: renews its lease, stores its outcomes, evicts dead workers, moves
-- delayed items that are due, and claims up to `want` entries.
--
-- After the fixed arguments come `acks` entry ids, and then four arguments for each other outcome. Returns nothing if the
-- worker is no longer known. Otherwise returns whether entries are left, whether orphans are, the milliseconds until
-- something falls due, the first entry's crashes and its attempts in place, and then each claimed entry's id and record.
local me, number, lease_millis = ARGV[4], tonumber(ARGV[5]), tonumber(ARGV[6])
local want, may_adopt, acks = tonumber(ARGV[7]), ARGV[8] == '1', tonumber(ARGV[9])
local FIRST_OUTCOME = 10

local last = redis.call('HGET', workers, me) or '0 0'
local last_number = tonumber(string.match(last, '^%d+'))
if number < last_number then
  return {}
end
-- Redis lets a script go on when it is out of memory if its first write frees some. So consumers can always drain.
redis.call('ZREM', idle, me)
if number > last_number + 1 then
  -- It was taken for dead, or a failover has undone some of its visits.
  evict(me)
  wake_next()
  return {}
end
redis.call('ZADD', leases, now + lease_millis, me)

local reply, ids, bytes, crashes = {0, 0, 0, 0, 0}, {}, 0, 0

local function hand_out(entries)
  local size, count = #reply, #ids
  for i = 1, #entries do
    local id, record = entries[i][1], entries[i][2][2]
    reply[size + 2 * i - 1], reply[size + 2 * i], ids[count + i] = id, record, id
    bytes = bytes + #record
  end
end

local function remove(...)
  redis.call('XACK', items, GROUP, ...)
  redis.call('XDEL', items, ...)
  if ordered then
    redis.call('DEL', retry)
  end
end

local function settle(kind, id, detail, record)
  if kind == 'release' then
    redis.call('XCLAIM', items, GROUP, detail == '0' and RETURNED or ORPHANED, 0, id, 'JUSTID')
  elseif kind == 'pause' then
    redis.call('XCLAIM', items, GROUP, RETURNED, 0, id, 'RETRYCOUNT', 1, 'JUSTID')
    redis.call('HSET', retry, 'at', now + detail, 'attempts', record)
  elseif kind == 'delay' then
    redis.call('ZADD', delayed, now + detail, record)
    remove(id)
  else
    redis.call('ZADD', dead, micros(), detail)
    redis.call('HSET', letters, detail, record)
    if retention > 0 then
      redis.call('PEXPIRE', dead, retention)
      redis.call('PEXPIRE', letters, retention)
      kept_since()
    end
    remove(id)
  end
end

local function promote_due()
  local moved, size = 0, 0
  repeat
    local due = redis.call('ZRANGEBYSCORE', delayed, '-inf', now, 'LIMIT', 0, STEP)
    for _, record in ipairs(due) do
      redis.call('XADD', items, '*', FIELD, record)
      redis.call('ZREM', delayed, record)
      moved, size = moved + 1, size + #record
    end
  until #due < STEP or moved >= 1000 or size >= BYTES
end

local function take_over(id)
  local entries = redis.call('XRANGE', items, id, id)
  if entries[1] then
    redis.call('XCLAIM', items, GROUP, me, 0, id, 'JUSTID')
    hand_out(entries)
  else
    redis.call('XACK', items, GROUP, id) -- Deleted by hand.
  end
end

local function claim(count)
  if count.orphaned > 0 and may_adopt then
    local orphan = redis.call('XPENDING', items, GROUP, '-', '+', 1, ORPHANED)[1]
    crashes = orphan[4] - 1
    return take_over(orphan[1])
  elseif not count.available then
    return
  end
  if count.returned > 0 then
    for _, entry in ipairs(redis.call('XPENDING', items, GROUP, '-', '+', want, RETURNED)) do
      if bytes < BYTES then
        take_over(entry[1])
      end
    end
  end
  while #ids < want and bytes < BYTES do
    local read = redis.call('XREADGROUP', 'GROUP', GROUP, me, 'COUNT', math.min(STEP, want - #ids), 'STREAMS', items, '>')
    if not read then
      return
    end
    hand_out(read[1][2])
  end
end

local expired = {}
if number == last_number then
  -- Its reply was lost: the same entries again.
  local words = string.gmatch(last, '%S+')
  words()
  crashes = tonumber(words())
  for id in words do
    hand_out(redis.call('XRANGE', items, id, id))
  end
else
  if acks > 0 then
    remove(unpack(ARGV, FIRST_OUTCOME, FIRST_OUTCOME + acks - 1))
  end
  for at = FIRST_OUTCOME + acks, #ARGV, 4 do
    settle(unpack(ARGV, at, at + 3))
  end
  expired = redis.call('ZRANGEBYSCORE', leases, '-inf', now, 'LIMIT', 0, STEP)
  for _, worker in ipairs(expired) do
    evict(worker)
  end
  promote_due()
  local before = want > 0 and count_entries()
  if before and before.open then
    claim(before)
  end
  redis.call('HSET', workers, me, number .. ' ' .. crashes .. ' ' .. table.concat(ids, ' '))
end

local count = count_entries()
-- Orphans cause a wake-up only when they change, or workers that may not adopt one would wake each other for ever.
if count.available or (count.orphaned > 0 and (crashes > 0 or #expired > 0)) then
  wake_next()
end
if not count.available then
  -- A worker that has all it wants stands behind those that do not.
  redis.call('ZADD', idle, #ids < want and now or 2 * now, me)
end

local next_event = math.min(lowest_score(leases), lowest_score(delayed) or math.huge)
if count.resumes_at > now then
  next_event = math.min(next_event, count.resumes_at)
end
reply[1] = count.available and 1 or 0
reply[2] = count.orphaned > 0 and 1 or 0
reply[3] = math.max(0, next_event - now)
reply[4] = crashes
reply[5] = ordered and tonumber(redis.call('HGET', retry, 'attempts')) or 0
return reply
