-- Returns the ready, in-flight, delayed and dead items, and the milliseconds for which the first ready one has waited.
local count = count_entries()
local paused = count.resumes_at > now and 1 or 0

local oldest = now
local function consider(entry)
  if entry then
    oldest = math.min(oldest, tonumber(string.match(entry[1], '^%d+')))
  end
end

for _, group in ipairs(redis.call('XINFO', 'GROUPS', items)) do
  local info = {}
  for i = 1, #group, 2 do
    info[group[i]] = group[i + 1]
  end
  if info.name == GROUP then
    consider(redis.call('XRANGE', items, '(' .. info['last-delivered-id'], '+', 'COUNT', 1)[1])
  end
end
consider(redis.call('XPENDING', items, GROUP, '-', '+', 1, ORPHANED)[1])
if paused == 0 then
  consider(redis.call('XPENDING', items, GROUP, '-', '+', 1, RETURNED)[1])
end

return {
  count.fresh + count.returned + count.orphaned - paused,
  count.held,
  redis.call('ZCARD', delayed) + paused,
  redis.call('ZCOUNT', dead, kept_since(), '+inf'),
  now - oldest,
}
