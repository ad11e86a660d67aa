-- Workers also visit by themselves, so a denied channel must not undo the rest.
local function wake(worker)
  redis.pcall('PUBLISH', 'baton:bell:' .. string.match(worker, '^%x+'), worker)
end

local function wake_all(leases)
  for _, worker in ipairs(redis.call('ZRANGE', leases, 0, -1)) do
    wake(worker)
  end
end

