-- One step of deleting the delayed items and then the ready ones, which is the way that items move. The receipt is this
-- purge's own: it has the count so far, and for each level the last entry that was there when no delayed item was left.
-- Returns the count, and whether there may be more.
local MOST = 5000
local count, bytes = 0, 0

local function has_time()
  return count < MOST and bytes < BYTES
end

local function counted(record)
  count, bytes = count + 1, bytes + #record
  free_id_of(record)
end

local function purge_delayed()
  repeat
    local records = redis.call('ZRANGE', delayed, 0, STEP - 1)
    redis.call('ZREMRANGEBYRANK', delayed, 0, STEP - 1)
    for _, record in ipairs(records) do
      counted(record)
    end
  until #records < STEP or not has_time()
end

local function purge_stream(stream, last)
  for _, holder in ipairs({ORPHANED, RETURNED}) do
    for _, row in ipairs(redis.call('XPENDING', stream, GROUP, '-', last, MOST, holder)) do
      if not has_time() then
        return
      end
      local entry = redis.call('XRANGE', stream, row[1], row[1])[1]
      delete_pending(stream, row[1])
      if entry then
        counted(entry[2][2])
      end
    end
  end
  local from = start_of_fresh(stream)
  repeat
    local entries, doomed = has_time() and redis.call('XRANGE', stream, from, last, 'COUNT', STEP) or {}, {}
    for i, entry in ipairs(entries) do
      doomed[i], from = entry[1], '(' .. entry[1]
      counted(entry[2][2])
    end
    if #doomed > 0 then
      redis.call('XDEL', stream, unpack(doomed))
    end
  until #entries < STEP
end

allow_when_out_of_memory()
if redis.call('HEXISTS', receipt, 1) == 0 then
  purge_delayed()
  for level, stream in ipairs(has_time() and streams or {}) do
    local last = redis.call('XREVRANGE', stream, '+', '-', 'COUNT', 1)[1]
    redis.call('HSET', receipt, level, last and last[1] or '0-0')
  end
end
for level, stream in ipairs(streams) do
  if has_time() then
    purge_stream(stream, redis.call('HGET', receipt, level))
  end
end
wake_next() -- An ordered partition may have been held up.
local total = redis.call('HINCRBY', receipt, 'count', count)
redis.call('PEXPIRE', receipt, ARGV[OWN])
return {total, has_time() and 0 or 1}
