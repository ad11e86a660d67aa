-- Returns the ready, in-flight, delayed and dead items, the milliseconds for which the first ready one has waited, and
-- whether the partition is paused.
local count = count_entries()
local backing_off = count.resumes_at > now and 1 or 0

local oldest = now
local function consider(entry)
  if entry then
    oldest = math.min(oldest, tonumber(string.match(entry[1], '^%d+')))
  end
end

for _, stream in ipairs(streams) do
  consider(redis.call('XRANGE', stream, start_of_fresh(stream), '+', 'COUNT', 1)[1])
  consider(redis.call('XPENDING', stream, GROUP, '-', '+', 1, ORPHANED)[1])
  if backing_off == 0 then
    consider(redis.call('XPENDING', stream, GROUP, '-', '+', 1, RETURNED)[1])
  end
end

return {
  count.fresh + count.returned + count.orphaned - backing_off,
  count.held,
  redis.call('ZCARD', delayed) + backing_off,
  redis.call('ZCOUNT', dead, kept_since(), '+inf'),
  now - oldest,
  paused and 1 or 0,
}
