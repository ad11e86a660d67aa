-- Makes a partition's streams, which follow its control key. With ARGV[1] it starts at a revision of its own, so that the
-- clients of an earlier queue of that name read the settings again.
if redis.call('EXISTS', KEYS[2]) == 0 then
  for at = 2, #KEYS do
    if redis.call('EXISTS', KEYS[at]) == 0 then
      redis.call('XGROUP', 'CREATE', KEYS[at], 'baton', '0', 'MKSTREAM')
    end
  end
  if ARGV[1] then
    redis.call('HSET', KEYS[1], 'revision', table.concat(redis.call('TIME'), '.'))
  end
end
return {}
